#include "conform/claims.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync::mocks::conform {
namespace {

std::string ids_of(const std::vector<Instance>& instances) {
  std::vector<std::string> ids;
  ids.reserve(instances.size());
  for (const auto& instance : instances) ids.push_back(instance.service.id.str());
  return quoted_list(ids);
}

Objection difference(const Wanted& wanted, const Instance& instance) {
  const auto& held = instance.service;
  const auto name = printable(wanted.name);
  if (wanted.port && held.port != *wanted.port)
    return fmt::format("{} has port {}, and not {}", name, held.port, *wanted.port);
  if (wanted.address && held.address != *wanted.address) {
    return fmt::format("{} has the address {}, and not {}", name, in_quotes(held.address),
                       in_quotes(*wanted.address));
  }

  const auto is_held = [&](const std::string& tag) { return std::ranges::count(held.tags, tag) > 0; };
  if (!std::ranges::all_of(wanted.tags, is_held) || std::ranges::any_of(wanted.former_tags, is_held)) {
    return fmt::format("{} has the tags {}, and not {}", name, quoted_list(held.tags),
                       quoted_list(wanted.tags));
  }
  for (const auto& [key, value] : wanted.meta) {
    if (!held.meta.contains(key) || held.meta.at(key) != value)
      return fmt::format("{} lacks the meta {}={}", name, printable(key), in_quotes(value));
  }
  if (instance.checks.size() < wanted.checks)
    return fmt::format("{} has {} of its {} checks", name, instance.checks.size(), wanted.checks);
  if (wanted.must_pass && !instance.is_passing()) return name + " is registered, but is not passing";
  return {};
}

// Only a fixed registrar can have several instances of one name.
Objection objection_to(const Wanted& wanted, std::size_t count, const std::vector<Instance>& instances) {
  if (instances.empty()) return printable(wanted.name) + " is not registered";
  if (instances.size() != count) {
    return fmt::format("{} has {} instances, and not {}: {}", printable(wanted.name), instances.size(), count,
                       ids_of(instances));
  }
  const auto matches = [&](const Instance& instance) { return !difference(wanted, instance); };
  return std::ranges::any_of(instances, matches) ? Objection{} : difference(wanted, instances.front());
}

}  // namespace

Claim as_declared(Declaration declaration) {
  std::vector<std::string> parts;
  for (const auto& wanted : declaration.services) {
    if (wanted.is_judged) parts.push_back(printable(wanted.name));
  }
  auto text = fmt::format("the agent has {} as declared", fmt::join(parts, " and "));
  for (const auto& name : declaration.dropped) text += ", and no " + name;

  return {text, [declared = std::move(declaration)](const View& view) -> Objection {
            for (const auto& name : declared.dropped) {
              if (const auto left = view.named(name); !left.empty())
                return fmt::format("{} is still registered, as {}", name, ids_of(left));
            }
            for (const auto& wanted : declared.services) {
              if (!wanted.is_judged) continue;
              const auto count = std::ranges::count(declared.services, wanted.name, &Wanted::name);
              if (auto objection = objection_to(wanted, count, view.named(wanted.name))) return objection;
            }
            return {};
          }};
}

Claim gets_traffic(const std::string& name) {
  return {name + " is passing", [name](const View& view) -> Objection {
            const auto instances = view.named(name);
            if (std::ranges::any_of(instances, &Instance::is_passing)) return {};
            return name + (instances.empty() ? " is not registered" : " is not passing");
          }};
}

Claim gets_no_traffic(const std::string& name) {
  return {name + " is not passing", [name](const View& view) -> Objection {
            for (const auto& instance : view.named(name)) {
              if (instance.is_passing())
                return name + (instance.checks.empty() ? " has no check, so it is passing" : " is passing");
            }
            return {};
          }};
}

Claim has_fewer_checks_than(const std::string& name, std::size_t count) {
  return {fmt::format("{} has fewer than {} checks", name, count),
          [name, count](const View& view) -> Objection {
            for (const auto& instance : view.named(name)) {
              if (instance.checks.size() < count) continue;
              std::vector<std::string> ids;
              ids.reserve(instance.checks.size());
              for (const auto& check : instance.checks) ids.push_back(check.id.str());
              return fmt::format("{} has the checks {}", name, quoted_list(ids));
            }
            return {};
          }};
}

Claim has_foreign_check(const std::string& name, const std::string& id_prefix, const std::string& what) {
  return {fmt::format("{} keeps {}", name, what), [=](const View& view) -> Objection {
            for (const auto& instance : view.named(name)) {
              for (const auto& check : instance.foreign_checks) {
                if (check.id.str().starts_with(id_prefix)) return {};
              }
            }
            return fmt::format("{} has lost {}", name, what);
          }};
}

Claim is_untouched(const Instance& neighbour) {
  const auto who = "the neighbour " + in_quotes(neighbour.service.id.str());
  return {who + " is untouched", [neighbour, who](const View& view) -> Objection {
            for (const auto& now : view.neighbours) {
              if (now.service.id != neighbour.service.id) continue;
              if (now.service != neighbour.service) return who + " was overwritten";
              if (now.checks.size() != neighbour.checks.size() ||
                  now.foreign_checks.size() != neighbour.foreign_checks.size())
                return who + " has other checks than before";
              return {};
            }
            return who + " was removed";
          }};
}

}  // namespace consul_sync::mocks::conform
