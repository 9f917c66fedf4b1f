#include "base/text.h"

#include "base/duration.h"
#include "base/host_port.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("text cannot drive a terminal, and other scripts stay as they are") {
  CHECK(printable("a\x1b[2Jb\r\n\t") == R"(a\x1b[2Jb\x0d\n\t)");
  CHECK(printable("\xc2\x9b \xff") == R"(\u009b \xff)");
  CHECK(printable("caf\u00e9 \u65e5\u672c") == "caf\u00e9 \u65e5\u672c");
  CHECK(in_quotes("a\"b\\") == "\"a\\\"b\\\\\"");
}

TEST_CASE("an IPv6 host gets brackets once") {
  CHECK(host_and_port("::1", 80) == "[::1]:80");
  CHECK(host_and_port("[::1]", 80) == "[::1]:80");
  CHECK(host_and_port("db.example.test", 80) == "db.example.test:80");
}

TEST_CASE("durations read and print as in Go") {
  const struct {
    std::string given;
    Duration value;
    std::string printed;
  } rows[] = {
      {"0", 0s, "0s"},
      {"90s", 90s, "1m30s"},
      {"1.5h", 90min, "1h30m0s"},
      {"1m0.25s", 60250ms, "1m0.25s"},
      {".5s", 500ms, "500ms"},
      {"-1500us", -1500us, "-1.5ms"},
      {"+7ns", 7ns, "7ns"},
      {"1001ns", 1001ns, "1.001\u00b5s"},
      {"2562047h47m16.854775807s", Duration::max(), "2562047h47m16.854775807s"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.given);
    CHECK(parse_duration(row.given) == row.value);
    CHECK(format_duration(row.value) == row.printed);
    CHECK(parse_duration(row.printed) == row.value);
  }
  for (const auto* bad :
       {"", "10", "1d", "s", ".s", "1 s", "-", "1.2.3s", "2562048h", "99999999999999999999s"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_duration(bad).has_value());
  }
}

TEST_CASE("a wait too long to add means never") {
  CHECK(after(TimePoint{1h}, Duration::max()) == TimePoint::max());
  CHECK(after(TimePoint{1h}, 1h) == TimePoint{2h});
}

}  // namespace
}  // namespace consul_sync::testing
