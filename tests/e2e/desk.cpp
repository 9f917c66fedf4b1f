#include "e2e/desk.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include "consul/endpoint.h"
#include "support/ports.h"

namespace consul_sync::testing {
namespace {

RealConsul& shared_consul() {
  static RealConsul consul;
  return consul;
}

}  // namespace

Desk::Desk()
    : env{{"CONSUL_HTTP_ADDR", loopback(free_port())},
          {"PATH", fmt::format("{}:{}", BUILD_DIR, std::getenv("PATH"))},
          {"TERM", "xterm"},
          {"NO_COLOR", ""}} {}

Finished Desk::run(Words arguments, const std::string& input) const {
  arguments.insert(arguments.begin(), BUILD_DIR "/consul-sync");
  return testing::run({.args = std::move(arguments), .env = env, .cwd = dir.path(), .input = input});
}

Finished Desk::ok(Words arguments) const {
  auto finished = run(std::move(arguments));
  REQUIRE_MESSAGE(finished.status == 0, finished.out, finished.err);
  return finished;
}

Finished Desk::shell(const std::string& line) const { return start(line)->wait(); }

std::unique_ptr<Process> Desk::start(const std::string& line) const {
  return std::make_unique<Process>(Command{.args = {"bash", "-euc", line}, .env = env, .cwd = dir.path()});
}

std::string Desk::on_terminal(const std::string& line) const {
  return testing::run({.args = {"script", "-qec", line, "/dev/null"}, .env = env, .cwd = dir.path()}).out;
}

ConsulDesk::ConsulDesk() : consul(shared_consul()), proxy(consul.address()) {
  env["CONSUL_HTTP_ADDR"] = proxy.address();
  for (const auto& service : services())
    put("/v1/agent/service/deregister/" + consul::escape(service["ID"].get<std::string>()));
  for (const auto& check : checks())
    put("/v1/agent/check/deregister/" + consul::escape(check["CheckID"].get<std::string>()));
}

ConsulDesk::ConsulDesk(const ConsulOptions& options)
    : own_(std::make_unique<RealConsul>(options)), consul(*own_), proxy(consul.address()) {
  env["CONSUL_HTTP_ADDR"] = proxy.address();
}

Json ConsulDesk::get(const std::string& target) const { return Json::parse(consul.get(target).body); }

void ConsulDesk::put(const std::string& target, const Json& body) const {
  const auto reply = consul.put(target, body.is_null() ? "" : body.dump());
  REQUIRE_MESSAGE(reply.status == 200, target, ": ", reply.body);
}

Words ConsulDesk::names() const {
  Words found;
  for (const auto& service : services()) found.push_back(service["Service"]);
  std::ranges::sort(found);
  return found;
}

std::size_t ConsulDesk::passing(const std::string& name) const {
  return get("/v1/health/service/" + name + "?passing").size();
}

Finished ConsulDesk::counted(Words arguments) {
  proxy.forget_requests();
  return ok(std::move(arguments));
}

std::vector<std::size_t> ConsulDesk::passing_throughout(const std::string& name, Words arguments) {
  std::mutex mutex;
  std::vector<std::size_t> seen;
  proxy.handle_with([&](const http::Request& request) {
    auto reply = proxy.forward(request);
    const std::lock_guard lock{mutex};
    if (request.method == "PUT") seen.push_back(passing(name));
    return reply;
  });
  const auto finished = run(std::move(arguments));
  proxy.handle_with(proxy.forward);
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  const std::lock_guard lock{mutex};
  REQUIRE_FALSE(seen.empty());
  return seen;
}

Words ConsulDesk::causes(const std::string& name, Words arguments) const {
  arguments.insert(arguments.begin(), {"status", "--json"});
  const auto status = Json::parse(ok(std::move(arguments)).out);
  for (const auto& service : status["services"]) {
    if (service["name"] != name) continue;
    Words kinds;
    for (const auto& cause : service["causes"]) kinds.push_back(cause["kind"]);
    return kinds;
  }
  return {"(not listed)"};
}

std::string definitions(const std::vector<Json>& services) { return Json{{"services", services}}.dump(2); }

Json ttl(const std::string& status) { return {{"ttl", "1h"}, {"status", status}}; }

std::string job_with(const std::string& service_lines, const std::string& task) {
  return fmt::format(R"(job "shop" {{
  group "front" {{
    task "{}" {{
      driver = "raw_exec"
      resources {{
        network {{
          port "http" {{}}
        }}
      }}
      service {{
        name = "web"
        port = "http"
        {}
      }}
    }}
  }}
}}
)",
                     task, service_lines);
}

std::string replaced(std::string text, const std::string& old_text, const std::string& new_text) {
  for (auto at = text.find(old_text); at != std::string::npos; at = text.find(old_text, at + new_text.size()))
    text.replace(at, old_text.size(), new_text);
  return text;
}

}  // namespace consul_sync::testing
