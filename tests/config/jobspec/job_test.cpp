#include <string>

#include "consul_sync/jobspec.h"
#include "support/process.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

const std::string web_job = R"(
variable "stage" { default = "dev" }
job "web" {
  group "front" {
    count = 2
    constraint {
      attribute = "${meta.edge}"
      operator  = "is_set"
    }
    network {
      port "http" {}
      port "admin" { static = 81 }
    }
    service {
      name = "web-${var.stage}"
      port = "http"
      tags = ["${NOMAD_ALLOC_NAME}", "${meta.edge}"]
    }
    task "log" {
      service {}
    }
  }
})";

TEST_CASE("a job is parsed once and placed many times") {
  const auto job = must(jobspec::Job::parse(web_job, "web.hcl", {.values = {{"stage", "prod"}}}));
  jobspec::Allocation allocation{.id = "a", .index = 1, .host_address = "10.0.0.1"};

  const auto elsewhere = must(job.place("front", allocation));
  CHECK(elsewhere.ruled_out == containing("the node has no meta.edge"));
  CHECK(elsewhere.workload.services.empty());

  allocation.node["meta.edge"] = "yes";
  CHECK(error_of(job.place("front", allocation)) ==
        containing("web.hcl:16:14: error: the dynamic port \"http\""));
  CHECK(error_of(job.place("back", allocation)) == containing("no group \"back\""));

  allocation.ports["http"] = 2000;
  const auto placed = must(job.place("front", allocation));
  CHECK(placed.workload.id == elsewhere.workload.id);
  CHECK(placed.workload.services.at(0) == Service{.name = "web-prod",
                                                  .port = 2000,
                                                  .tags = {"web.front[1]", "yes"},
                                                  .address = "10.0.0.1",
                                                  .port_label = "http",
                                                  .origin = "web.hcl:14:5"});
}

TEST_CASE("the library's advice names its own types, and no command-line flag") {
  CHECK(error_of(jobspec::Job::parse(web_job, "web.hcl", {.values = {{"other", "1"}}})) ==
        containing(R"(Variables::values sets "other")"));
  const auto job = must(jobspec::Job::parse(web_job, "web.hcl"));
  CHECK(must(job.place("front", {})).ruled_out == containing("hint: describe the node in Allocation::node"));
  CHECK(error_of(job.place("front", {.node = {{"meta.edge", "yes"}}})) ==
        containing(R"(hint: add "http" to Allocation::ports)"));
}

TEST_CASE("an allocation gives the address of each host network") {
  auto text = web_job;
  text.replace(text.find("\"http\" {}"), 9, R"("http" { host_network = "private" })");
  const jobspec::Allocation allocation{.host_address = "192.0.2.1",
                                       .ports = {{"http", 80}},
                                       .node = {{"meta.edge", "yes"}},
                                       .host_networks = {{"private", "10.0.0.1"}}};
  const auto placed = must(must(jobspec::Job::parse(text, "web.hcl")).place("front", allocation));
  CHECK(placed.workload.services.at(0).address == "10.0.0.1");
}

TEST_CASE("the example lists a job's groups and services, and links nothing of HTTP") {
  const std::string program = BUILD_DIR "/tests/config/jobspec/list-services";
  const TempDir dir;
  CHECK(run({{program, dir.write("web.hcl", web_job)}}).out ==
        "web/front (count 2)\n  service web-dev\n  service web-front-log\n  dynamic port http\n");

  const auto refused = run({{program, dir.write("other.json", R"({"service": {}})")}});
  CHECK(refused.status == 1);
  CHECK(refused.err == containing("this file has no job"));

  const auto libraries = run({{"ldd", program}}).out;
  CHECK(libraries == containing("libc."));
  CHECK(libraries != containing("httplib"));
}

TEST_CASE("a placement says how to start and stop each task, and can pick its ports") {
  const auto job = must(jobspec::Job::parse(R"(
job "web" {
  group "g" {
    shutdown_delay = "2s"
    network {
      port "http" {}
    }
    task "server" {
      driver         = "raw_exec"
      shutdown_delay = "1s"
      kill_signal    = "SIGQUIT"
      kill_timeout   = "9s"
      env { LISTEN = "${NOMAD_ADDR_http}" }
      config {
        command = "serve"
        args    = ["--listen", "${LISTEN}", "${HOME}"]
      }
    }
    task "setup" {
      lifecycle { hook = "prestart" }
    }
  }
})",
                                            "web.hcl"));
  const auto placed = must(job.place("g", {.host_address = "192.0.2.1", .pick_free_ports = true}));
  const auto port = std::to_string(placed.ports.at("http"));
  const auto& server = placed.tasks.at(0);
  CHECK(server.command == std::vector<std::string>{"serve", "--listen", "192.0.2.1:" + port, "${HOME}"});
  CHECK(server.environment.at("LISTEN") == "192.0.2.1:" + port);
  CHECK(server.environment.at("NOMAD_TASK_NAME") == "server");
  CHECK(server.shutdown_delay == std::chrono::seconds{3});
  CHECK(server.kill_signal == SIGQUIT);
  CHECK(server.kill_timeout == std::chrono::seconds{9});
  CHECK_FALSE(placed.tasks.at(1).keeps_running);
  CHECK(placed.script_environment.at("NOMAD_PORT_http") == port);
  CHECK(must(job.place("g", {.ports = placed.ports, .pick_free_ports = true})).ports == placed.ports);
}

TEST_CASE("allocations with no ID are told apart by their index") {
  const auto job = must(jobspec::Job::parse(web_job, "web.hcl"));
  CHECK(must(job.place("front", {})).workload.id == "job:default/web/front/");
  CHECK(must(job.place("front", {.index = 1})).workload.id == "job:default/web/front/,index=1");
}

}  // namespace
}  // namespace consul_sync::testing
