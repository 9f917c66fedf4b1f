#include "cli/fit.h"

#include "support/samples.h"

namespace consul_sync::cli {
namespace {

TEST_CASE("only an agent that may be elsewhere calls for --address") {
  for (const auto* local :
       {"127.0.0.1:8500", "http://127.1.2.3:1", "[::1]:8500", "LocalHost:8500", "unix:///a"})
    CHECK_FALSE(remote_agent_warning({.address = local}, ""));
  for (const auto* remote : {"192.0.2.1:8500", "https://127.example:8501"}) {
    CHECK(remote_agent_warning({.address = remote}, "").value_or("") == testing::containing("--address"));
    CHECK_FALSE(remote_agent_warning({.address = remote}, "192.0.2.2"));
  }
}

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
