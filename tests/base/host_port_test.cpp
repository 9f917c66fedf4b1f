#include "base/host_port.h"

#include <doctest/doctest.h>

namespace consul_sync {
namespace {

TEST_CASE("host:port is split in each of its forms") {
  const struct {
    const char* text;
    std::optional<HostPort> parsed;
  } rows[] = {
      {"web:80", HostPort{"web", 80}},
      {"web", HostPort{"web", {}}},
      {":0", HostPort{"", 0}},
      {"[::1]:80", HostPort{"::1", 80}},
      {"[::1]", HostPort{"::1", {}}},
      {"::1", HostPort{"::1", {}}},
      {"web:65535", HostPort{"web", 65535}},
      {"web:65536", {}},
      {"web:", {}},
      {"web:-1", {}},
      {"web:8o", {}},
      {"[::1", {}},
      {"::1]", {}},
      {"[::1]80", {}},
      {"[::1]:", {}},
  };
  for (const auto& row : rows) {
    CAPTURE(std::string{row.text});
    CHECK(parse_host_port(row.text) == row.parsed);
  }
}

TEST_CASE("an IPv6 address is written in brackets") {
  CHECK(host_and_port("::1", 80) == "[::1]:80");
  CHECK(host_and_port("web", 80) == "web:80");
}

}  // namespace
}  // namespace consul_sync
