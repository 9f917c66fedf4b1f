#include "config/jobspec/rules.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "config/jobspec/runtime.h"
#include "config/jobspec/scanning.h"
#include "config/jobspec/url.h"

namespace consul_sync::jobspec {
namespace {

/// Nomad checks a name before any node fills in its references, and counts each reference as seven letters.
bool is_service_name(const std::string& written) {
  constexpr std::size_t longest = 63;
  const auto name = replace_references(written, [](std::string_view) { return "ENV-VAR"; });
  return !name.empty() && name.size() <= longest && name.front() != '-' && name.back() != '-' &&
         std::ranges::all_of(name, [](char c) { return is_ascii_alphanumeric(c) || c == '-'; });
}

class GroupRules {
 public:
  GroupRules(GroupSpec& group, hcl::Diagnostics& diagnostics) : group_(group), diagnostics_(diagnostics) {}

  void run() {
    for (const auto& task : group_.tasks) require_new(task_names_, task.name, "task");
    unit(group_);
    for (auto& task : group_.tasks) unit(task);
  }

  void require_new(std::set<std::string_view>& seen, const Text& name, std::string_view what) {
    if (name.empty()) report(name.range, fmt::format("a {} needs a name", what));
    if (!seen.insert(name.value).second) {
      report(name.range, fmt::format("there is already a {} named {}", what, in_quotes(name.value)));
    }
  }

 private:
  void report(hcl::Range where, std::string message, std::string hint = {}) {
    diagnostics_.add(hcl::error(where, std::move(message), std::move(hint)));
  }

  void unit(UnitSpec& owner) {
    in_task_ = &owner != &group_;
    unit_ = &owner;
    if (owner.network) {
      std::set<std::string_view> labels;
      for (const auto& port : owner.network->ports) require_new(labels, port.label, "port");
    }
    std::set<std::pair<std::string, std::string>> identities;
    std::erase_if(owner.services, [&](const ServiceSpec& each) {
      const auto errors_before = diagnostics_.errors_added();
      if (!identities.emplace(each.name.value, each.port.value).second) {
        report(each.ranges.whole,
               fmt::format("there is already a service named {} on this port", in_quotes(each.name.value)));
      }
      if (!in_consul_) in_consul_ = each.in_consul;
      if (in_consul_ != each.in_consul)
        report(each.ranges.whole, "the services of one group must have the same provider");
      if (each.in_consul) service(each);
      return diagnostics_.errors_added() > errors_before;
    });
  }

  void service(const ServiceSpec& spec) {
    if (!is_service_name(spec.name.value)) {
      report(spec.name.range, fmt::format("{} cannot be a service's name", in_quotes(spec.name.value)),
             "use 1 to 63 ASCII letters, digits and inner dashes");
    }
    if (!spec.address.empty() && spec.address_mode != AddressMode::automatic) {
      report(spec.address.range, R"(a service with an address must leave address_mode at "auto")");
    }
    port(spec.port, spec.address_mode, spec);
    std::set<std::string_view> check_names;
    for (const auto& each : spec.checks) {
      if (in_task_ && !check_names.insert(each.name.value).second) {
        report(each.range, fmt::format("there is already a check named {}", in_quotes(each.name.value)),
               "give each check of a task's service its own name");
      }
      check(each, spec);
    }
    if (spec.fixed->connect_native || spec.sidecar || spec.gateway) connect(spec);
  }

  [[nodiscard]] bool is_declared(const std::string& label) const {
    const auto declares = [&](const UnitSpec& owner) {
      return owner.network && std::ranges::any_of(owner.network->ports, [&](const auto& each) {
               return each.label.value == label;
             });
    };
    return declares(*unit_) || declares(group_);
  }

  void port(const Text& label, AddressMode mode, const ServiceSpec& spec) {
    if (!in_task_ && mode == AddressMode::driver) {
      report(spec.ranges.whole, R"(only a task's service can have the address_mode "driver")");
    }
    const bool on_host = mode != AddressMode::driver && mode != AddressMode::alloc && spec.address.empty();
    if (in_task_ && on_host && parse_number<int>(label.value) && !is_declared(label.value)) {
      report(
          label.range,
          fmt::format("a task's service or check needs a port's label, not the number {}", label.value),
          R"(declare the port in a network block, move the service to the group, or set address_mode = "driver")");
    }
  }

  void check(const CheckSpec& spec, const ServiceSpec& of) {
    if (spec.type == CheckSpec::Type::script) return script(spec);
    if (spec.port.empty() && of.port.empty() && !spec.expose) {
      report(spec.range, "this check needs a port, and its service has none");
    }
    port(spec.port.empty() ? of.port : spec.port, spec.address_mode.value_or(AddressMode::host), of);
    if (spec.expose && (!of.sidecar || spec.type == CheckSpec::Type::tcp)) {
      report(spec.range, "only an http or grpc check of a service with a sidecar_service can be exposed");
    }
    if (spec.type != CheckSpec::Type::http) return;
    if (spec.path.empty())
      report(spec.range, "an http check needs a path", R"(for example: path = "/health")");
    if (has_scheme(spec.path.value)) {
      report(spec.path.range, "a check's path cannot be a whole URL",
             "the protocol and the port have keys of their own");
    }
  }

  void script(const CheckSpec& spec) {
    if (spec.command.empty()) report(spec.range, "a script check needs a command");
    if (!in_task_ && !task_names_.contains(spec.task.value)) {
      report(spec.task.empty() ? spec.range : spec.task.range,
             "a script check of a group's service needs the name of one of the group's tasks as its task");
    }
    if (std::max({spec.fixed->success_before_passing, spec.fixed->failures_before_warning,
                  spec.fixed->failures_before_critical}) > 0) {
      report(spec.range, "a script check cannot have success_before_passing or failures_before_*");
    }
  }

  void connect(const ServiceSpec& spec) {
    const auto where = spec.ranges.whole;
    if (in_task_) return report(where, "only a group's service can have a connect block");
    if (spec.port.empty() && (spec.fixed->connect_native || spec.fixed->kind == ServiceKind::mesh_gateway)) {
      report(where, "a native service or mesh gateway needs a port");
    }
    if (spec.sidecar && !(group_.network && group_.network->is_isolated())) {
      report(spec.sidecar->range, "a sidecar_service needs a bridge or CNI network",
             R"(add to the group: network { mode = "bridge" })");
    }
    if (spec.gateway && !group_.network)
      report(spec.gateway->range, "a gateway's group needs a network block");
  }

  GroupSpec& group_;
  hcl::Diagnostics& diagnostics_;
  std::set<std::string_view> task_names_;
  std::optional<bool> in_consul_;
  const UnitSpec* unit_{};
  bool in_task_{};
};

}  // namespace

void enforce_rules(JobSpec& job, hcl::Diagnostics& diagnostics) {
  if (job.id.empty()) diagnostics.add(hcl::error(job.id.range, "a job needs an ID"));
  if (job.groups.empty() && job.is_complete)
    diagnostics.add(hcl::error(job.id.range, "a job needs at least one group"));
  std::set<std::string_view> group_names;
  // An incomplete group would seem to lack the ports and tasks that could not be read.
  std::erase_if(job.groups, [](const GroupSpec& group) {
    return !std::ranges::all_of(units_of(group), &UnitSpec::is_complete);
  });
  for (auto& group : job.groups) {
    GroupRules rules{group, diagnostics};
    rules.require_new(group_names, group.name, "group");
    rules.run();
  }
}

}  // namespace consul_sync::jobspec
