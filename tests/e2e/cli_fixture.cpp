#include "e2e/cli_fixture.h"

#include <cstdlib>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include "consul/endpoint.h"

namespace consul_sync::testing {
namespace {

RealConsul& shared_consul() {
  static RealConsul consul;
  return consul;
}

Names values_of(const std::string& key, const Json& objects) {
  Names values;
  for (const auto& object : objects) values.insert(object.at(key).get<std::string>());
  return values;
}

bool wait_for_text(const Process& process, std::string (Process::*stream)() const, const std::string& text) {
  const auto written = [&] { return has((process.*stream)(), text); };
  if (eventually([&] { return written() || !process.running(); }) && written()) return true;
  MESSAGE(process.out(), process.err());
  return false;
}

}  // namespace

CliRunner::CliRunner()
    : env{{"CONSUL_HTTP_ADDR", loopback(free_port())},
          {"PATH", fmt::format("{}:{}", BUILD_DIR, std::getenv("PATH"))},
          {"TERM", "xterm"},
          {"NO_COLOR", ""}} {}

Command CliRunner::command(Words arguments) const {
  arguments.insert(arguments.begin(), program);
  return {.args = std::move(arguments), .env = env, .cwd = dir.path()};
}

Finished CliRunner::run(Words arguments, const std::string& input) const {
  auto with_input = command(std::move(arguments));
  with_input.input = input;
  return testing::run(std::move(with_input));
}

Finished CliRunner::run_ok(Words arguments) const {
  auto finished = run(std::move(arguments));
  REQUIRE_MESSAGE(finished.status == 0, finished.out, finished.err);
  return finished;
}

std::unique_ptr<Process> CliRunner::start(Words arguments) const {
  return std::make_unique<Process>(command(std::move(arguments)));
}

Finished CliRunner::shell(const std::string& line) const { return start_shell(line)->wait(); }

std::unique_ptr<Process> CliRunner::start_shell(const std::string& line) const {
  return std::make_unique<Process>(Command{.args = {"bash", "-euc", line}, .env = env, .cwd = dir.path()});
}

std::string CliRunner::on_terminal(const std::string& line) const {
  return testing::run({.args = {"script", "-qec", line, "/dev/null"}, .env = env, .cwd = dir.path()}).out;
}

http::Reply CliRunner::page(const std::string& path) const { return send_request(listen, {.target = path}); }

bool CliRunner::wait_until_ready() const {
  return eventually([&] { return page("/readyz").status == 200; });
}

CliFixture::CliFixture() : consul(shared_consul()), proxy(consul.address()) {
  env["CONSUL_HTTP_ADDR"] = proxy.address();
  clear_agent();
}

void CliFixture::clear_agent() const {
  // Removing a service also removes its sidecar, whose own removal may then be refused.
  for (const auto& id : service_ids()) consul.put("/v1/agent/service/deregister/" + consul::escape(id));
  for (const auto& id : check_ids()) put("/v1/agent/check/deregister/" + consul::escape(id));
  REQUIRE(service_ids().empty());
}

CliFixture::CliFixture(const ConsulOptions& options)
    : own_consul_(std::make_unique<RealConsul>(options)), consul(*own_consul_), proxy(consul.address()) {
  env["CONSUL_HTTP_ADDR"] = proxy.address();
}

void CliFixture::bypass_proxy() { env["CONSUL_HTTP_ADDR"] = consul.address(); }

Json CliFixture::get(const std::string& target) const { return Json::parse(consul.get(target).body); }

void CliFixture::put(const std::string& target, const Json& body) const {
  const auto reply = consul.put(target, body.is_null() ? "" : body.dump());
  REQUIRE_MESSAGE(reply.status == 200, target, ": ", reply.body);
}

Names CliFixture::service_ids() const { return values_of("ID", services()); }

Names CliFixture::service_names() const { return values_of("Service", services()); }

Names CliFixture::check_ids() const { return values_of("CheckID", checks()); }

Service CliFixture::service(const std::string& name) const {
  for (auto& each : must(connect(consul.config())->services({}))) {
    if (each.name == name) return std::move(each);
  }
  return {};
}

CheckState CliFixture::check(const std::string& name) const {
  for (auto& each : must(connect(consul.config())->checks({}))) {
    if (each.name == name || each.id.str() == name) return std::move(each);
  }
  return {};
}

std::size_t CliFixture::passing(const std::string& name) const {
  return get("/v1/health/service/" + name + "?passing").size();
}

bool CliFixture::wait_for_services(const Names& names) const {
  return eventually([&] { return service_names() == names; });
}

Finished CliFixture::run_counted(Words arguments) {
  proxy.forget_requests();
  return run_ok(std::move(arguments));
}

std::vector<std::size_t> CliFixture::passing_after_each_write(const std::string& name, Words arguments) {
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

Words CliFixture::causes(const std::string& name, Words arguments) const {
  arguments.insert(arguments.begin(), {"status", "--json"});
  const auto status = Json::parse(run_ok(std::move(arguments)).out);
  for (const auto& service : status["services"]) {
    if (service["name"] != name) continue;
    Words kinds;
    for (const auto& cause : service["causes"]) kinds.push_back(cause["kind"]);
    return kinds;
  }
  return {"(not listed)"};
}

bool wait_for_log(const Process& process, const std::string& text) {
  return wait_for_text(process, &Process::err, text);
}

bool wait_for_output(const Process& process, const std::string& text) {
  return wait_for_text(process, &Process::out, text);
}

std::string definitions(const std::vector<Json>& services) { return Json{{"services", services}}.dump(2); }

Json ttl(const std::string& status) { return {{"ttl", "1h"}, {"status", status}}; }

std::string definition(const std::string& name, const std::string& more) {
  return fmt::format(R"(services {{
  name = "{}"
  port = 8080
  check {{ ttl = "1h", status = "passing" }}
  {}
}}
)",
                     name, more);
}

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

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace consul_sync::testing
