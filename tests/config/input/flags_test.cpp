#include <string>

#include "config/input/jobs.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

const std::string job_with_ports = R"(job "shop" {
  group "front" {
    network {
      mode = "bridge"
      port "http" {}
    }
    task "nginx" {}
  }
  group "spare" {
    count = 0
    network {
      mode = "bridge"
      port "admin" {}
    }
    service {
      name = "api-${NOMAD_DC}"
      connect {
        sidecar_service {}
      }
    }
  }
})";

TEST_CASE("a flag that names what the job lacks is told what is near") {
  const struct {
    input::Options options;
    std::string words, hint;
  } rows[] = {
      {{.ports = {"htp=80"}},
       R"(--port htp has no effect: there is no port "htp")",
       R"(did you mean "http"?)"},
      {{.ports = {"web=80"}}, "--port web", "the ports are: admin, connect-proxy-"},
      {{.ports = {"fron/http=80"}}, R"(no job, group or task "fron")", R"(did you mean "front"?)"},
      {{.ports = {"ngnix/http=80"}}, R"(no job, group or task "ngnix")", R"(did you mean "nginx"?)"},
      {{.ports = {"front/admin=80"}}, R"(no port "admin" in "front")", "the ports are: http"},
      {{.attrs = {"node.datacentre=eu"}}, "--attr node.datacentre", R"(did you mean "node.datacenter"?)"},
      {{.attrs = {"datacenter=eu"}},
       "--attr datacenter sets attr.datacenter",
       R"(did you mean "node.datacenter"?)"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.words);
    const auto warnings = joined(must(load_job(job_with_ports, row.options)).warnings);
    CHECK(warnings == containing(row.words));
    CHECK(warnings == containing(row.hint));
  }
  CHECK(error_of(load_job(job_with_ports, {.group = "fornt"})) == containing(R"(did you mean "front"?)"));
  CHECK(error_of(load_job(job_with_ports + "\nvariable \"stage\" {}", {.vars = {"stag=1"}})) ==
        containing(R"(did you mean "stage"?)"));
}

TEST_CASE("a flag may name what is not placed here") {
  const input::Options options{
      .attrs = {"node.unique.id=1", "os.name=plan9"},
      .ports = {"http=1", "shop/http=1", "nginx/http=1", "spare/admin=2", "connect-proxy-api-dc1=3"}};
  CHECK(joined(must(load_job(job_with_ports, options)).warnings) == "");
}

TEST_CASE("the error for a missing port comes with the flag that missed it") {
  const auto message = error_of(load_job(
      job_with_service(R"(port = "http")", "network {\nport \"http\" {}\n}"), {.ports = {"htp=80"}}));
  CHECK(message == containing(R"(the dynamic port "http" has no number)"));
  CHECK(message == containing("--port htp has no effect"));
  CHECK(message == containing(R"(did you mean "http"?)"));
}

TEST_CASE("a flag is unused only if every input of the run is known to lack what it names") {
  const TempDir dir;
  const auto plain = dir.write("plain.hcl", job_with_service(""));
  const auto first_warnings = [&](const std::string& other) {
    const auto results =
        input::load_all({plain, dir.write("other.hcl", other)}, as_flags({.ports = {"http=80"}}));
    return joined(must(results.at(0)).warnings) + error_of(results.at(1));
  };
  CHECK(first_warnings("services = []") == containing("--port http has no effect"));
  CHECK(first_warnings(job_with_ports) == "");
  CHECK(first_warnings("job \"half\" {") != containing("--port"));
  CHECK(must(input::load(plain, {.ports = {"http=80"}, .reads_a_part = true})).warnings.empty());
}

TEST_CASE("--address goes to each defined service that has no address of its own") {
  const std::string text = R"(services = [
    { name = "a", check { tcp = "localhost:1", interval = "5s" } },
    { name = "b", address = "db.test" },
    { name = "c", socket_path = "/run/c" },
  ])";
  const auto services =
      must(input::load_text(text, "d.hcl", {.address = "10.0.0.5"})).workloads.at(0).services;
  CHECK(services.at(0).address == "10.0.0.5");
  CHECK(std::get<TcpProbe>(services.at(0).checks.at(0).probe).target == "localhost:1");
  CHECK(services.at(1).address == "db.test");
  CHECK(services.at(2).address == "");
}

TEST_CASE("a flag for jobs is not passed over in silence when there is none") {
  const auto loaded = must(load_job("services = []", {.vars = {"v=1"}, .ports = {"http=80"}, .group = "g"}));
  REQUIRE(loaded.warnings.size() == 3);
  CHECK(loaded.warnings[0] == "warning: --var has no effect: no input is a Nomad job or has variables");
}

}  // namespace
}  // namespace consul_sync::testing
