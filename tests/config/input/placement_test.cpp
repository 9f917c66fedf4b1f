#include <chrono>
#include <string>

#include "config/input/jobs.h"

using namespace std::chrono_literals;

namespace consul_sync::testing {
namespace {

const std::string http_network = "network {\nport \"http\" {}\n}\n";
const std::string tcp_check_block = "check {\ntype = \"tcp\"\ninterval = \"5s\"\ntimeout = \"1s\"\n}";

TEST_CASE("the default owner, the allocation and the workload's ID are a stored format") {
  const std::string job = "job \"a/b\" {\nnamespace = \"ns\"\ngroup \"g,1\" {}\n}";
  const auto plain = must(load_job(job));
  CHECK(plain.default_owner == Owner{"job:ns/a%2Fb"});
  CHECK(plain.workloads.at(0).id == WorkloadId{"job:ns/a%2Fb/g%2C1/8409c3dc-e520-e984-0ed9-52fe24331487"});

  const auto narrowed = must(load_job(job, {.alloc_id = "x", .alloc_index = 0, .group = "g,1"}));
  CHECK(narrowed.default_owner == Owner{"job:ns/a%2Fb,group=g%2C1,alloc=x,index=0"});
  CHECK(narrowed.workloads.at(0).id == WorkloadId{"job:ns/a%2Fb/g%2C1/x"});

  CHECK(must(load_job(job, {.owner = "other"})).workloads.at(0).id != plain.workloads.at(0).id);
  CHECK(must(input::load_text(job, "-", {})).default_owner.empty());
}

TEST_CASE("a dynamic port comes from the narrowest flag, then the environment, then the picker") {
  const auto job = job_with_service(R"(port = "http")", http_network + "task \"t\" {}");
  input::Options options{.ports = {"t/http=1", "g/http=2", "j/http=3", "http=4", "elsewhere/http=9"},
                         .environment = {{"NOMAD_HOST_PORT_http", "5"}},
                         .pick_port = [](const std::string&, const std::string&) { return 6; }};
  for (int expected = 1; expected <= 5; ++expected) {
    CHECK(first_service(load_job(job, options)).port == expected);
    options.ports.erase(options.ports.begin());
  }
  options.environment.clear();
  CHECK(must(load_job(job, options)).ports == std::vector<input::PortInUse>{{"g", "http", 6}});
}

TEST_CASE("a dynamic port that no service needs may be missing, and a flag does not move a static one") {
  const auto loaded =
      load_job(job_with_service(R"(port = "b")", "network {\nport \"a\" {}\nport \"b\" { static = 81 }\n}"),
               {.ports = {"b=82"}});
  CHECK(first_service(loaded).port == 81);
  CHECK(joined(loaded->warnings) == containing("static"));
}

TEST_CASE("address modes") {
  const std::string mapped = "network {\nport \"p\" { to = 80 }\n}\n";
  const auto in_docker = [](const std::string& service, const std::string& config) {
    return "task \"t\" {\ndriver = \"docker\"\nservice {\n" + service + "\n}\nconfig {\nimage = var.none\n" +
           config + "\n}\nresources {\nnetwork {\nport \"p\" {}\n}\n}\n}";
  };
  const struct {
    std::string group, address;
    int port;
  } rows[] = {
      {mapped + "service { port = \"p\" }", "10.0.0.1", 2000},
      {mapped + "service { port = 99 }", "", 99},
      {mapped + "service {}", "10.0.0.1", 0},
      {"service {}", "", 0},
      {mapped + "service {\nport = \"p\"\naddress = \"db.test\"\n}", "db.test", 2000},
      {mapped + "service {\nport = \"p\"\naddress_mode = \"alloc\"\n}", "10.9.0.1", 80},
      {in_docker("port = \"p\"", "port_map { p = 81 }"), "10.0.0.1", 2000},
      {in_docker("port = \"p\"\naddress_mode = \"driver\"", "port_map { p = 81 }"), "10.9.0.1", 81},
      {in_docker("port = \"p\"\naddress_mode = \"driver\"", "port_map = [{ p = 82 }]"), "10.9.0.1", 82},
      {in_docker("port = 83\naddress_mode = \"driver\"", ""), "10.9.0.1", 83},
  };
  for (const auto& row : rows) {
    CAPTURE(row.group);
    const auto service =
        first_service(load_job(job_with_group(row.group),
                               {.address = "10.0.0.1", .ports = {"p=2000"}, .alloc_address = "10.9.0.1"}));
    CHECK(service.address == row.address);
    CHECK(service.port == row.port);
  }
}

TEST_CASE("a check's target brackets IPv6, and is loopback without an address") {
  const auto job =
      job_with_service("port = \"http\"\ntags = [\"${NOMAD_ADDR_http}\"]\n" + tcp_check_block, http_network);
  const auto on_v6 = first_service(load_job(job, {.address = "fd00::1", .ports = {"http=80"}}));
  CHECK(on_v6.address == "fd00::1");
  CHECK(joined(on_v6.tags) == "[fd00::1]:80");
  CHECK(std::get<TcpProbe>(on_v6.checks.at(0).probe).target == "[fd00::1]:80");

  const auto bare = load_job(job, {.ports = {"http=80"}});
  CHECK(first_service(bare).address.empty());
  CHECK(std::get<TcpProbe>(first_service(bare).checks.at(0).probe).target == "127.0.0.1:80");
  CHECK(joined(bare->warnings) == containing("--address"));
}

TEST_CASE("an unknown reference stays with a warning, and the environment never fills one") {
  const auto loaded =
      load_job(job_with_service(R"(tags = ["${meta.rakc}", "${HOME}", "${NOMAD_VAR_x}"])"),
               {.attrs = {"meta.rack=r1"}, .environment = {{"HOME", "/root"}, {"NOMAD_VAR_x", "1"}}});
  CHECK(joined(first_service(loaded).tags) == "${meta.rakc}|${HOME}|${NOMAD_VAR_x}");
  REQUIRE(loaded->warnings.size() == 3);
  CHECK(loaded->warnings[0] == containing("j.hcl:5:9: warning"));
  CHECK(loaded->warnings[0] == containing(R"(did you mean "meta.rack"?)"));
}

TEST_CASE("what cannot be evaluated fails a job only if a service needs it") {
  const auto job = [](const std::string& tag) {
    return job_with_group(
        "volume \"v\" { type = var.none }\nnewer_block {}\nmeta {\nrun = uuidv4()\nok = 1\n}\n"
        "task \"t\" {\nenv = { KEY = file(\"absent\") }\nservice { tags = [\"" +
        tag + "\"] }\n}");
  };
  CHECK(joined(first_service(load_job(job("${NOMAD_META_ok}"))).tags) == "1");
  CHECK(error_of(load_job(job("${NOMAD_META_run}"))) == containing("uuidv4"));
  CHECK(error_of(load_job(job("${KEY}"))) == containing("absent"));
}

TEST_CASE("a service carries its canary values, its identity, its origin and what a local probe needs") {
  const auto loaded = must(load_job(job_with_group(R"(shutdown_delay = "4s"
task "t" {
  shutdown_delay = "9s"
  service {
    port = "http"
    canary_tags = ["new-${NOMAD_ALLOC_INDEX}"]
    canary_meta { track = "next" }
    check_restart {
      limit = 3
      grace = "1m"
    }
    check {
      type = "script"
      command = "/bin/sh"
      args = ["-c", "probe ${NOMAD_PORT_http} $${HOME}"]
      interval = "5s"
      timeout = "1s"
      check_restart { limit = 5 }
    }
  }
}
)" + http_network),
                                    {.ports = {"http=80"}, .alloc_index = 2, .canary = true}));
  const auto service = first_service(loaded);
  CHECK(loaded.workloads[0].canary);
  CHECK(loaded.shutdown_delay == 13s);
  CHECK(loaded.warnings.empty());
  CHECK(*service.canary == Canary{{"new-2"}, {{"track", "next"}}});
  CHECK(joined({service.name, service.task, service.port_label, service.origin}) == "j-g-t|t|http|j.hcl:6:3");
  CHECK(joined(std::get<LocalScriptProbe>(service.checks.at(0).probe).args) == "/bin/sh|-c|probe 80 ${HOME}");
  CHECK(service.checks[0].restart == CheckRestart{5, 1min, false});
}

TEST_CASE("a string is normalised whether it is written plainly or computed") {
  const auto tags =
      first_service(load_job(job_with_service("tags = [\"e\u0301\", lower(\"E\u0301\")]"))).tags;
  CHECK(tags == Tags{"\u00e9", "\u00e9"});
}

TEST_CASE("a child gets Nomad's variables that have a value") {
  const auto variables = must(load_job(job_with_group(R"(meta { my-key = "${NOMAD_JOB_NAME}" }
network {
  port "http" { to = 80 }
  port "unset" {}
}
task "t" {
  env { OWN = 1 }
})"),
                                       {.address = "10.0.0.1", .ports = {"http=2000"}}))
                             .child_environment;
  CHECK(joined({variables.at("NOMAD_PORT_http"), variables.at("NOMAD_ADDR_http"),
                variables.at("NOMAD_META_MY_KEY"), variables.at("NOMAD_TASK_NAME")}) ==
        "80|10.0.0.1:2000|j|t");
  CHECK_FALSE(variables.contains("NOMAD_PORT_unset"));
  CHECK_FALSE(variables.contains("OWN"));
}

TEST_CASE("a Consul namespace is the job's if its services agree, and otherwise each one's own") {
  const auto group = [](const std::string& name) {
    return "group \"" + name + "\" {\nconsul { namespace = \"" + name + "\" }\nservice {}\n}\n";
  };
  const auto job = "job \"j\" {\n" + group("a") + group("b") + "}";
  const auto both = must(load_job(job));
  CHECK(joined({both.workloads.at(1).services.at(0).consul_namespace, both.consul_namespace}) == "b|");
  const auto one = must(load_job(job, {.group = "b"}));
  CHECK(joined({one.consul_namespace, first_service(one).consul_namespace}) == "b|");
  CHECK(error_of(load_job(job, {.group = "c"})) == containing("the groups are: a, b"));
}

TEST_CASE("a task's service may use a port whose label is a number") {
  const auto with_port = [](const std::string& port) {
    return load_job(
        job_with_group("network {\nport \"1\" { static = 8080 }\n}\ntask \"t\" {\nservice {\n"
                       "name = \"s\"\nport = \"" +
                       port + "\"\n}\n}"));
  };
  CHECK(first_service(with_port("1")).port == 8080);
  CHECK(error_of(with_port("2")) == containing("needs a port's label"));
}

}  // namespace
}  // namespace consul_sync::testing
