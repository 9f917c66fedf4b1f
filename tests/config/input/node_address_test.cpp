#include <string>
#include <variant>

#include "jobs.h"

namespace consul_sync::testing {
namespace {

const input::Options on_a_node{.find_node_address = [] { return "10.0.0.7"; }};

/// A job whose service has this port, these further lines and a TCP check.
std::string checked_job(const std::string& port, const std::string& lines = "") {
  return job_with_service(
      "port = " + port + "\n" + lines + "\ncheck {\ntype = \"tcp\"\ninterval = \"1s\"\ntimeout = \"1s\"\n}",
      "network {\nmode = \"bridge\"\nport \"http\" { static = 80 }\n}");
}

std::string probed(const Service& service) { return std::get<TcpProbe>(service.checks.back().probe).target; }

TEST_CASE("a job's checks and variables have the node's address, and its service still has none") {
  const auto loaded = load_job(
      checked_job(R"("http")", R"(tags = ["${NOMAD_ADDR_http}", "${attr.unique.network.ip-address}"])"),
      on_a_node);
  const auto service = first_service(loaded);
  CHECK(service.address == "");
  CHECK(probed(service) == "10.0.0.7:80");
  CHECK(service.tags == Tags{"10.0.0.7:80", "10.0.0.7"});
  CHECK(loaded->child_environment.at("NOMAD_IP_http") == "10.0.0.7");
  CHECK(joined(loaded->warnings) == "");
}

TEST_CASE("a check probes the address that clients get, whichever that is") {
  auto given = on_a_node;
  given.address = "10.0.0.9";
  CHECK(probed(first_service(load_job(checked_job(R"("http")"), given))) == "10.0.0.9:80");
  // As in Nomad, a service with a port number has the node's address.
  CHECK(probed(first_service(load_job(checked_job("81"), given))) == "10.0.0.7:81");

  given.agent_is_remote = true;
  const auto away_from_agent = first_service(load_job(checked_job("81"), given));
  CHECK(away_from_agent.address == "10.0.0.9");
  CHECK(probed(away_from_agent) == "10.0.0.9:81");
}

TEST_CASE("a service behind a Connect sidecar listens and is probed on loopback") {
  auto options = on_a_node;
  options.ports = {"connect-proxy-s=21000"};
  const auto loaded = load_job(checked_job(R"("http")", "connect {\nsidecar_service {}\n}"), options);
  const auto service = first_service(loaded);
  CHECK(probed(service) == "127.0.0.1:80");
  CHECK(probed(*service.sidecar) == "127.0.0.1:21000");
  CHECK(loaded->child_environment.at("NOMAD_IP_http") == "127.0.0.1");
}

TEST_CASE("a definition's check stays as written, and the agent is not asked") {
  const input::Options options{.find_node_address = [] {
    FAIL("the address is not needed");
    return "";
  }};
  const auto* text = R"({"service": {"name": "s", "check": {"tcp": "127.0.0.1:80", "interval": "1s"}}})";
  CHECK(probed(first_service(load_job(text, options))) == "127.0.0.1:80");
}

}  // namespace
}  // namespace consul_sync::testing
