#include "source/exec/instance.h"

#include <doctest/doctest.h>

#include "base/free_ports.h"

namespace consul_sync::source {
namespace {

TEST_CASE("an instance's owner holds its name, its address and every port, in order") {
  input::Loaded declared{.name = "web", .workloads = {{.services = {{.port = 8080}, {.port = 443}, {}}}}};
  declared.ports = {{.number = 20000}, {.number = 8080}};
  CHECK(instance_owner(declared, "192.0.2.1").str() == "exec:web/192.0.2.1:443,8080,20000");
  CHECK(instance_owner(declared, "").str() == "exec:web/:443,8080,20000");
  declared.workloads[0].services[1].address = "192.0.2.2";
  CHECK(instance_owner(declared, "").str() == "exec:web/192.0.2.2:443,8080,20000");
}

TEST_CASE("the child learns its service IDs, and those of the checks that are its to renew") {
  const Duration minute = std::chrono::minutes{1};
  const Service web{
      .name = "web",
      .checks = {{.name = "run", .probe = LocalScriptProbe{{"true"}}, .interval = minute, .id = "s"}},
      .id = "w"};
  const Service worker{.name = "my-worker",
                       .checks = {{.name = "is alive", .probe = TtlProbe{minute}, .id = "t1"},
                                  {.name = "busy", .probe = TtlProbe{minute}, .id = "t2"}},
                       .id = "k"};
  const std::vector<input::Loaded> declared{{.workloads = {{.id = "x", .services = {web, worker}}},
                                             .child_environment = {{"NOMAD_PORT_http", "80"}}}};
  CHECK(instance_environment(declared, "me") == Environment{{"NOMAD_PORT_http", "80"},
                                                            {"CONSUL_SYNC_SERVICE_ID", "w"},
                                                            {"CONSUL_SYNC_SERVICE_ID_web", "w"},
                                                            {"CONSUL_SYNC_SERVICE_ID_my_worker", "k"},
                                                            {"CONSUL_SYNC_CHECK_ID", "t1"},
                                                            {"CONSUL_SYNC_CHECK_ID_my_worker", "t1"},
                                                            {"CONSUL_SYNC_CHECK_ID_my_worker_is_alive", "t1"},
                                                            {"CONSUL_SYNC_CHECK_ID_my_worker_busy", "t2"}});
}

TEST_CASE("a label keeps its port, and shares it with no other") {
  FreePorts ports;
  const int http = ports.pick("web", "http").value();
  CHECK(ports.pick("web", "http") == http);
  CHECK(ports.pick("web", "admin").value() != http);
  CHECK(ports.pick("api", "http").value() != http);
}

}  // namespace
}  // namespace consul_sync::source
