#include "cli/flags.h"

#include "support/samples.h"

namespace consul_sync::cli {
namespace {

struct Parsed {
  explicit Parsed(const std::vector<std::string>& words) {
    Flags flags;
    flags.toggle("yes", yes, "");
    flags.option("owner", "OWNER", into(owner), "");
    flags.option("index", "N", into(index, 0, 9), "");
    flags.option("wait", "D", into(wait), "");
    flags.repeated("tag", "TAG", into(tags), "");
    flags.repeated("meta", "K=V", into(meta), "");
    refuse_common_guesses(flags);
    flags.operands(operands);
    flags.trailing(trailing);
    error = testing::error_of(flags.parse(words));
  }

  bool yes{};
  std::string owner;
  std::optional<int> index;
  std::optional<Duration> wait;
  std::vector<std::string> tags;
  std::map<std::string, std::string> meta;
  std::vector<std::string> operands;
  std::vector<std::string> trailing;
  std::string error;
};

TEST_CASE("flags and operands mix, and a value is taken as it stands") {
  const Parsed parsed{{"a", "--tag", "[x,y]", "-tag=k=v, w", "-", "--tag", "--yes", "--meta", "k=a=b",
                       "--wait=1m30s", "--tag", "--", "--", "cmd", "--yes", "--"}};
  CHECK(parsed.error == "");
  CHECK(parsed.operands == std::vector<std::string>{"a", "-"});
  CHECK(parsed.tags == std::vector<std::string>{"[x,y]", "k=v, w", "--yes", "--"});
  CHECK(parsed.meta.at("k") == "a=b");
  CHECK(parsed.wait == std::chrono::seconds{90});
  CHECK(parsed.trailing == std::vector<std::string>{"cmd", "--yes", "--"});
  CHECK_FALSE(parsed.yes);
  CHECK(Parsed{{"--owner=--yes"}}.owner == "--yes");
}

TEST_CASE("a misused flag is named") {
  const std::pair<std::vector<std::string>, std::string> rows[] = {
      {{"--onwer=x"}, R"(unknown flag --onwer; did you mean "--owner"?)"},
      {{"--ye"}, R"(unknown flag --ye; did you mean "--yes"?)"},
      {{"-y"}, "unknown flag -y"},
      {{"--\x1b[2J"}, R"(unknown flag --\x1b[2J)"},
      {{"--yes=false"}, "--yes takes no value"},
      {{"--owner"}, "--owner needs a value: --owner OWNER"},
      {{"--owner", "--yes"}, "--owner needs a value: --owner OWNER"},
      {{"--owner", "--", "cmd"}, "--owner needs a value: --owner OWNER"},
      {{"cmd", "-x"}, "unknown flag -x; the command and its own flags go after --"},
      {{"a", "-x", "--", "cmd"}, "unknown flag -x"},
      {{"--owner=", "--yes"}, R"(--owner needs a value, not "")"},
      {{"--owner", "a", "--owner", "b"}, R"(--owner is given twice, as "a" and as "b"; it takes one value)"},
      {{"--index", "10"}, R"(--index needs a number from 0 to 9, not "10")"},
      {{"--index", "1x"}, R"(--index needs a number from 0 to 9, not "1x")"},
      {{"--wait", "-1s"}, R"(--wait needs a duration such as 500ms, 30s or 1m30s, not "-1s")"},
      {{"--meta", "=v"}, R"(--meta needs KEY=VALUE, not "=v")"},
  };
  for (const auto& row : rows) CHECK(Parsed{row.first}.error == row.second);
}

TEST_CASE("a token on the command line is refused without being repeated") {
  const Parsed parsed{{"--token=s3cret"}};
  CHECK(parsed.error == testing::containing("CONSUL_HTTP_TOKEN"));
  CHECK(parsed.error.find("s3cret") == std::string::npos);
}

}  // namespace
}  // namespace consul_sync::cli
