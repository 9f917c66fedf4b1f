#include "cli/service_flags.h"

#include <utility>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/text.h"
#include "model/validate.h"

namespace consul_sync::cli {
namespace {

constexpr Duration default_check_interval = std::chrono::seconds{5};
constexpr int highest_weight = 65535;

Result<int> only_port(const std::vector<std::string>& given) {
  if (given.empty()) return 0;
  if (given.size() > 1) return bad_usage("--name declares a service with one --port; for more, use a file");
  std::optional<int> number;
  if (const auto read = into(number, 1, 65535)(given.front()); !read) {
    return bad_usage(
        fmt::format("with --name, --port needs {}, not {}", read.error().message, in_quotes(given.front())));
  }
  return *number;
}

}  // namespace

void ServiceFlags::declare(Flags& flags) {
  const auto read_path = [this](const std::string& path) -> Result<> {
    if (!path.starts_with('/')) return expecting("a path that starts with /");
    http_path_ = path;
    return {};
  };
  flags.heading("One service without a file");
  flags.option("name", "NAME", into(name_), "The service's name. Its port is --port N.");
  flags.repeated("tag", "TAG", into(tags_), "A tag, taken whole.");
  flags.repeated("meta", "KEY=VALUE", into(meta_), "A meta pair.");
  flags.option("weight", "N", into(weight_, 1, highest_weight),
               "Its weight in DNS SRV answers while it is passing (1).");
  flags.option("check-http", "PATH", read_path, "Check this path on the port, in place of a TCP check.");
  flags.option("check-ttl", "DURATION", into_positive(ttl_),
               "Have the command report its own health this often, in place of a TCP check. It finds the "
               "check's ID in CONSUL_SYNC_CHECK_ID.");
  flags.option("check-interval", "DURATION", into_positive(interval_), "How often the port is checked (5s).");
  flags.toggle("no-check", no_check_, "Do not check the port.");
  const auto read_role = [this](const std::string& text) -> Result<> {
    const auto equals = text.find('=');
    if (equals == 0 || equals == std::string::npos)
      return expecting("TAG=URL, such as primary=http://127.0.0.1:8008/primary");
    roles_.push_back({.tags = {text.substr(0, equals)}, .probe = HttpProbe{text.substr(equals + 1)}});
    return {};
  };
  flags.repeated("role", "TAG=URL", read_role, "A tag that the service has only while this URL answers 2xx.");
  flags.option("role-interval", "DURATION", into_positive(role_interval_),
               "How often each role's URL is probed (1s).");
}

std::optional<std::string> ServiceFlags::any_given() const {
  if (!name_.empty()) return "--name";
  if (!tags_.empty()) return "--tag";
  if (!meta_.empty()) return "--meta";
  if (weight_) return "--weight";
  if (!http_path_.empty()) return "--check-http";
  if (ttl_) return "--check-ttl";
  if (interval_) return "--check-interval";
  if (no_check_) return "--no-check";
  if (!roles_.empty()) return "--role";
  if (role_interval_) return "--role-interval";
  return {};
}

Result<input::Loaded> ServiceFlags::load(const input::Options& options) const {
  if (name_.empty()) return bad_usage("there is no service to register: give --name, or an INPUT file");
  const auto port = only_port(options.ports);
  if (!port) return fail(port.error());
  Service service{.name = name_, .port = *port, .tags = tags_, .address = options.address, .meta = meta_};
  if (weight_) service.weights.passing = *weight_;
  if (role_interval_ && roles_.empty()) return bad_usage("--role-interval needs --role");
  service.roles = roles_;
  for (auto& role : service.roles) role.interval = role_interval_.value_or(role.interval);
  const bool probes_node =
      service.address.empty() && service.port != 0 && !no_check_ && (!ttl_ || !http_path_.empty());
  const auto node_address = probes_node ? options.node_address() : "";
  auto checks = checks_of(service, probes_node ? node_address : service.address);
  if (!checks) return fail(checks.error());
  service.checks = std::move(*checks);

  Workload workload{.id = "exec", .services = {std::move(service)}};
  if (const auto violations = validate(workload); !violations.empty())
    return bad_usage(violations.front().message);
  return input::Loaded{.kind = input::Loaded::Kind::definitions,
                       .name = name_,
                       .workloads = {std::move(workload)},
                       .probed_node_address = node_address};
}

Result<std::vector<Check>> ServiceFlags::checks_of(const Service& service, const std::string& host) const {
  const bool http = !http_path_.empty();
  if (no_check_ && (http || ttl_)) return bad_usage("--no-check cannot go with --check-http or --check-ttl");
  if (http && service.port == 0) return bad_usage("--check-http needs --port");

  const auto target = host_and_port(host, service.port);
  const auto interval = interval_.value_or(default_check_interval);
  std::vector<Check> checks;
  if (http) {
    checks.push_back(
        {.name = "http", .probe = HttpProbe{"http://" + target + http_path_}, .interval = interval});
  }
  if (ttl_) checks.push_back({.name = "ttl", .probe = TtlProbe{*ttl_}});
  if (checks.empty() && service.port != 0 && !no_check_)
    checks.push_back({.name = "tcp", .probe = TcpProbe{target}, .interval = interval});
  return checks;
}

}  // namespace consul_sync::cli
