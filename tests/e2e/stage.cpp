#include "e2e/stage.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace consul_sync::testing {
namespace {

std::vector<Service> services_on(const RealConsul& consul) {
  return must(connect(consul.config())->services({}));
}

std::vector<CheckState> checks_on(const RealConsul& consul) {
  return must(connect(consul.config())->checks({}));
}

bool comes_to_hold(const Process& process, const std::function<std::string()>& stream,
                   const std::string& words) {
  const auto said = [&] { return occurrences(stream(), words) > 0; };
  if (eventually([&] { return said() || !process.running(); }) && said()) return true;
  MESSAGE(process.out(), process.err());
  return false;
}

}  // namespace

Command Stage::command(Words args) const {
  args.insert(args.begin(), program);
  Command made{.args = std::move(args), .env = env, .cwd = dir.path()};
  made.env["CONSUL_HTTP_ADDR"] = address;
  return made;
}

std::unique_ptr<Process> Stage::start(Words args) const {
  return std::make_unique<Process>(command(std::move(args)));
}

Names Stage::service_ids() const {
  Names ids;
  for (const auto& each : services_on(consul)) ids.insert(each.id.str());
  return ids;
}

Names Stage::service_names() const {
  Names names;
  for (const auto& each : services_on(consul)) names.insert(each.name);
  return names;
}

Names Stage::check_ids() const {
  Names ids;
  for (const auto& each : checks_on(consul)) ids.insert(each.id.str());
  return ids;
}

Service Stage::service(const std::string& name) const {
  const auto all = services_on(consul);
  const auto found = std::ranges::find(all, name, &Service::name);
  return found == all.end() ? Service{} : *found;
}

CheckState Stage::check(const std::string& name) const {
  for (auto& each : checks_on(consul)) {
    if (each.name == name || each.id.str() == name) return std::move(each);
  }
  return {};
}

std::size_t Stage::passing(const std::string& name) const {
  return occurrences(consul.get("/v1/health/service/" + name + "?passing").body, "\"Checks\"");
}

bool Stage::comes_to(const Names& names) const {
  return eventually([&] { return service_names() == names; });
}

bool Stage::becomes_ready() const {
  return eventually([&] { return page("/readyz").status == 200; });
}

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

std::size_t occurrences(const std::string& text, const std::string& words) {
  std::size_t count = 0;
  for (auto at = text.find(words); at != std::string::npos; at = text.find(words, at + 1)) ++count;
  return count;
}

bool logs(const Process& process, const std::string& words) {
  return comes_to_hold(process, [&] { return process.err(); }, words);
}

bool prints(const Process& process, const std::string& words) {
  return comes_to_hold(process, [&] { return process.out(); }, words);
}

}  // namespace consul_sync::testing
