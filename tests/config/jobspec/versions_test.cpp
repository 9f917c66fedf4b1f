#include "config/jobspec/versions.h"

#include <string>

#include <doctest/doctest.h>

namespace consul_sync::jobspec {
namespace {

TEST_CASE("a version against a range, by each operator's rules") {
  const struct {
    std::string version, range;
    bool loose, semver;
  } rows[] = {
      {"1.10.0", "> 1.9", true, true},
      {"v1.2", "1.2.0", true, true},
      {"1.2.0+ent", "= 1.2.0", true, true},
      {"1.2.0", ">= 1, != 1.2.0", false, false},
      {"1.9.9", "~> 1.2", true, false},
      {"2.0.0", "~> 1.2", false, false},
      {"1.3.0", "~> 1.2.0", false, false},
      {"2.0.0-rc.1", ">= 1.0.0", false, true},
      {"2.0.0-rc.1", "< 2.0.0", false, true},
      {"2.0.0-rc.10", "> 2.0.0-rc.9", true, true},
      {"2.0.0-beta", "> 2.0.0-1", true, true},
      {"2.0.0", "> 2.0.0-rc.1", true, true},
      {"2.0.0beta2", ">= 2.0.0beta1", true, false},
      {"eu-west", ">= 0", false, false},
      {"1.0.0", "=> 1", false, false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.version);
    CAPTURE(row.range);
    CHECK(is_in_range(row.version, row.range, VersionRules::loose) == row.loose);
    CHECK(is_in_range(row.version, row.range, VersionRules::semver) == row.semver);
  }
}

}  // namespace
}  // namespace consul_sync::jobspec
