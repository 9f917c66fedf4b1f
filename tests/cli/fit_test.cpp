#include "cli/fit.h"

#include "support/samples.h"

namespace consul_sync::cli {
namespace {

TEST_CASE("a service must be in the namespace that is in use") {
  const struct {
    std::string job, service, flag;
    bool fits;
  } rows[] = {
      {"", "", "", true},        {"", "", "team", true},         {"team", "", "team", true},
      {"default", "", "", true}, {"team", "", "", false},        {"team", "", "other", false},
      {"", "team", "", false},   {"default", "", "team", false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.job + "/" + row.service + "/" + row.flag);
    input::Loaded loaded{.workloads = {{.services = {{.name = "web", .consul_namespace = row.service}}}},
                         .consul_namespace = row.job};
    CHECK(fit_namespace(loaded, {.consul_namespace = row.flag}).has_value() == row.fits);
  }
}

}  // namespace
}  // namespace consul_sync::cli
