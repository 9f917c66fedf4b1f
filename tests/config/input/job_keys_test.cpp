// The keys outside a service block that change what a job registers, or how its tasks stop.

#include <chrono>
#include <csignal>
#include <string>

#include "config/input/jobs.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

std::string task_with(const std::string& name, const std::string& lines) {
  return "task \"" + name + "\" {\n" + lines + "\nservice { name = \"" + name + "\" }\n}\n";
}

std::string lifecycle_block(const std::string& hook, bool sidecar) {
  return "lifecycle {\nhook = \"" + hook + "\"\nsidecar = " + (sidecar ? "true" : "false") + "\n}\n";
}

std::string job_with_keys(const std::string& lines) {
  return "job \"j\" {\n" + lines + "\ngroup \"g\" {\nservice {}\n}\n}";
}

TEST_CASE("only the tasks that keep running have services") {
  const struct {
    std::string hook;
    bool sidecar, registered;
  } rows[] = {{"prestart", false, false}, {"prestart", true, true},   {"poststart", false, false},
              {"poststart", true, true},  {"poststop", false, false}, {"poststop", true, false}};
  for (const auto& row : rows) {
    CAPTURE(row.hook);
    CAPTURE(row.sidecar);
    const auto loaded = must(load_job(
        job_with_group(task_with("t", lifecycle_block(row.hook, row.sidecar)) + "task \"main\" {}")));
    CHECK(loaded.workloads.at(0).services.size() == (row.registered ? 1 : 0));
    CHECK(loaded.warnings.size() == (row.registered ? 0 : 1));
    CHECK(loaded.child_environment.at("NOMAD_TASK_NAME") == "main");
  }
}

TEST_CASE("a job says how to stop the process that stands for it") {
  using std::chrono::seconds;
  const auto init = task_with(
      "init", lifecycle_block("prestart", false) + "kill_signal = \"SIGHUP\"\nkill_timeout = \"9m\"");
  const auto app =
      task_with("app", "kill_signal = \"SIGQUIT\"\nkill_timeout = \"45s\"\nshutdown_delay = \"2s\"");
  const auto job = job_with_group("shutdown_delay = \"3s\"\n" + init + app);
  const auto loaded = must(load_job(job));
  CHECK(loaded.kill_signal == SIGQUIT);
  CHECK(loaded.kill_timeout == seconds{45});
  CHECK(loaded.shutdown_delay == seconds{5});
  CHECK(loaded.stop_warnings.empty());

  const auto silent = must(load_job(job_with_group(task_with("t", ""))));
  CHECK_FALSE((silent.kill_signal || silent.kill_timeout || silent.shutdown_delay));

  const auto led =
      must(load_job(job_with_group(app + task_with("lead", "leader = true\nkill_signal = \"SIGINT\""))));
  CHECK(led.kill_signal == SIGINT);
  CHECK(joined(led.stop_warnings) == containing("j.hcl:4:1: warning: this kill_signal is not used"));

  const TempDir dir;
  const auto on_node = [&](const std::string& client) {
    return must(load_job(job, {.node_configs = {dir.write("node.hcl", "client {" + client + "}")}}));
  };
  CHECK(on_node("").kill_timeout == seconds{30});
  CHECK(joined(on_node("").stop_warnings) == containing("max_kill_timeout"));
  CHECK(on_node(R"(max_kill_timeout = "1m")").kill_timeout == seconds{45});
  CHECK(error_of(load_job(job_with_group(task_with("t", R"(kill_timeout = "-1s")")))) ==
        containing("negative"));
}

TEST_CASE("the JSON of Nomad's API has the same keys") {
  const auto loaded =
      must(load_job(R"({"ID": "j", "Periodic": null, "ParameterizedJob": {}, "TaskGroups": [{"Name": "g",
    "Tasks": [
      {"Name": "init", "Lifecycle": {"Hook": "prestart", "Sidecar": false}, "Services": [{"Name": "init"}]},
      {"Name": "t", "Driver": "docker", "KillSignal": "SIGUSR1", "KillTimeout": 7000000000, "Lifecycle": null,
       "Config": {"port_map": [{"p": 81}]},
       "Resources": {"Networks": [{"ReservedPorts": [{"Label": "p", "Value": 80, "HostNetwork": "lan"}]}]},
       "Services": [{"Name": "inner", "PortLabel": "p", "AddressMode": "driver"}, {"Name": "outer", "PortLabel": "p"}]}
    ]}]})",
                    {.alloc_address = "10.9.0.1"}));
  CHECK(first_service(loaded).name == "inner");
  CHECK(first_service(loaded).port == 81);
  CHECK(loaded.kill_signal == SIGUSR1);
  CHECK(loaded.kill_timeout == std::chrono::seconds{7});
  CHECK(joined(loaded.warnings) == containing("dispatched"));
  CHECK(joined(loaded.warnings) == containing(R"(no host network "lan")"));
}

TEST_CASE("a port is advertised and probed on the address of its host network") {
  const auto job = job_with_service(
      "port = \"p\"\ntags = [\"${NOMAD_ADDR_p}\"]\ncheck {\ntype = \"tcp\"\ninterval = \"5s\"\ntimeout = "
      "\"1s\"\n}",
      "network {\nport \"p\" {\nstatic = 81\nhost_network = \"${meta.net}\"\n}\n}");
  const TempDir dir;
  const auto load_on = [&](const std::string& network, const std::string& name = "private") {
    const auto config = dir.write("node.hcl", "client { host_network \"private\" { " + network + " } }");
    return load_job(job, {.node_configs = {config}, .attrs = {"meta.net=" + name}, .address = "192.0.2.1"});
  };
  const auto service = first_service(load_on(R"(cidr = "198.51.100.7/32")"));
  CHECK(
      joined({service.address, service.tags.at(0), std::get<TcpProbe>(service.checks.at(0).probe).target}) ==
      "198.51.100.7|198.51.100.7:81|198.51.100.7:81");
  CHECK(first_service(load_on(R"(interface = "lo", cidr = "127.0.0.0/31")")).address == "127.0.0.1");
  CHECK(first_service(load_on(R"(cidr = "192.0.2.0/24")")).address == "192.0.2.1");
  CHECK(error_of(load_on(R"(cidr = "198.51.100.0/24")")) ==
        containing("j.hcl:16:16: error: this host has no address"));

  const auto unnamed = load_on(R"(interface = "lo")", "public");
  CHECK(first_service(unnamed).address == "192.0.2.1");
  CHECK(unnamed->warnings.size() == 1);
  CHECK(joined(unnamed->warnings) == containing("--node-config"));
  CHECK(must(load_on(R"(interface = "lo")", "default")).warnings.empty());
}

TEST_CASE("a job's region and a group's scaling minimum decide whether it has services") {
  const auto in_east = job_with_keys(R"(region = "east")");
  CHECK(must(load_job(in_east)).workloads.size() == 1);
  CHECK(must(load_job(in_east, {.attrs = {"node.region=east"}})).workloads.size() == 1);
  CHECK(must(load_job(in_east, {.attrs = {"node.region=west"}})).filtered.size() == 1);
  CHECK(must(load_job(job_with_keys(R"(region = "global")"), {.attrs = {"node.region=west"}}))
            .workloads.size() == 1);

  CHECK(must(load_job(job_with_service("", "scaling { min = 0 }"))).workloads.empty());
  CHECK(must(load_job(job_with_service("", "count = 1\nscaling { min = 0 }"))).workloads.size() == 1);
}

TEST_CASE("a key that cannot be followed gets one warning, at its line") {
  const auto in_docker = [](const std::string& config) {
    return job_with_group(task_with("t", "driver = \"docker\"\nconfig {\n" + config + "\n}"));
  };
  const struct {
    std::string job, place, words;
  } rows[] = {
      {job_with_keys(R"(type = "batch")"), "2:8", "batch job finishes"},
      {job_with_keys("type = \"batch\"\nperiodic {}"), "3:1", "periodic"},
      {job_with_keys("parameterized {}"), "2:1", "dispatched"},
      {job_with_keys("multiregion {}"), "2:1", "multiregion"},
      {job_with_group(task_with("t", "schedule {}")), "4:1", "schedule"},
      {job_with_group(task_with("t", R"(kill_signal = "QUIT")")), "4:15", "not a signal"},
      {job_with_service("", R"(consul { partition = "p" })"), "7:22", "partition"},
      {job_with_service(R"(cluster = "c")"), "5:11", "cluster"},
      {job_with_service(R"(provider = "nomad")"), "5:1", "not registered in Consul"},
      {in_docker(R"(network_mode = "macvlan0")"), "6:1", "container's address"},
      {in_docker("advertise_ipv6_address = true"), "6:1", "container's address"},
      {job_with_service("connect {\ngateway {\ningress {\nlistener {}\n}\n}\n}", "network {}"), "7:1",
       "config entry"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.job);
    const auto warnings = must(load_job(row.job)).warnings;
    CHECK(warnings.size() == 1);
    CHECK(joined(warnings) == containing("j.hcl:" + row.place + ": warning"));
    CHECK(joined(warnings) == containing(row.words));
  }
  CHECK(must(load_job(in_docker(R"(network_mode = "host")"))).warnings.empty());
  CHECK(must(load_job("job \"j\" {\ntype = \"batch\"\ngroup \"g\" {}\n}")).warnings.empty());
}

}  // namespace
}  // namespace consul_sync::testing
