#include "config/input/linking.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "base/text.h"
#include "config/definition/read.h"
#include "config/jobspec/messages.h"
#include "model/ids.h"

namespace consul_sync::input {
namespace {

using definition::TopLevelCheck;

/// Calls `visit` with each ID by which a service or its sidecar refers to another service of the same node.
template <class ServiceOrConst, class Visit>
void for_each_reference(ServiceOrConst& service, const Visit& visit) {
  if (service.proxy && !service.proxy->destination_service_id.empty())
    visit(service.proxy->destination_service_id);
  for (auto& check : service.checks) {
    auto* alias = std::get_if<AliasProbe>(&check.probe);
    if (alias != nullptr && alias->node.empty() && !alias->service.empty()) visit(alias->service);
  }
  if (service.sidecar) for_each_reference(*service.sidecar, visit);
}

/// Calls `visit` with each ID that an alias check gives together with a node, which may be this node.
template <class ServiceOrConst, class Visit>
void for_each_alias_by_node(ServiceOrConst& service, const Visit& visit) {
  for (auto& check : service.checks) {
    auto* alias = std::get_if<AliasProbe>(&check.probe);
    if (alias != nullptr && !alias->node.empty() && !alias->service.empty()) visit(alias->service);
  }
  if (service.sidecar) for_each_alias_by_node(*service.sidecar, visit);
}

/// The model resolves a reference to one of these keys, so linking leaves such a reference alone.
std::set<std::string_view> keys_in(const Workload& workload) {
  std::set<std::string_view> keys;
  for (const auto& service : workload.services) {
    if (!service.key.empty()) keys.insert(service.key);
  }
  return keys;
}

void attach(const TopLevelCheck& written, Service& service, bool to_sidecar, hcl::Diagnostics& errors) {
  auto& checks = to_sidecar ? service.sidecar->checks : service.checks;
  if (to_sidecar && checks.empty()) {
    errors.add(hcl::error(written.service_range,
                          "this check would replace the checks that the agent gives a sidecar that has none",
                          "declare the sidecar's checks in its sidecar_service block"));
    return;
  }
  checks.push_back(written.check);
}

/// Where a service or a sidecar is among the inputs.
struct Location {
  std::size_t input{};
  std::size_t workload{};
  std::size_t service{};
  bool is_sidecar{};
  ServiceId id{};  ///< The ID that it has in Consul.
};

class Linker {
 public:
  Linker(std::span<const Loaded* const> inputs, const Owner& owner) : inputs_(inputs) {
    if (std::ranges::none_of(inputs, [](const Loaded* input) { return refers_to_other_inputs(*input); }))
      return;
    for (std::size_t input = 0; input < inputs.size(); ++input) index(input, owner);
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      for (const auto& check : inputs[input]->top_level_checks) attach_everywhere(check, input);
    }
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      if (changed.contains(input) || !outside_references(*inputs[input]).empty()) follow_references(input);
    }
    std::erase_if(changed, [&](const auto& entry) { return entry.second == inputs[entry.first]->workloads; });
    std::erase_if(errors, [](const auto& entry) { return !entry.second.has_errors(); });
  }

  std::map<std::size_t, std::vector<Workload>> changed;
  std::map<std::size_t, hcl::Diagnostics> errors;

 private:
  void index(std::size_t input, const Owner& owner) {
    const auto& workloads = inputs_[input]->workloads;
    for (std::size_t w = 0; w < workloads.size(); ++w) {
      for (std::size_t s = 0; s < workloads[w].services.size(); ++s) {
        const auto& service = workloads[w].services[s];
        const auto id = service.id.empty() ? hashed_id(owner, workloads[w].id, service) : service.id;
        const auto name = written_id(service).empty() ? id : written_id(service);
        locations_[name].push_back({input, w, s, false, id});
        if (service.sidecar) locations_[sidecar_id(name)].push_back({input, w, s, true, sidecar_id(id)});
      }
    }
  }

  std::vector<Workload>& editable(std::size_t input) {
    return changed.try_emplace(input, inputs_[input]->workloads).first->second;
  }

  [[nodiscard]] const Service& service_at(const Location& at) const {
    return inputs_[at.input]->workloads[at.workload].services[at.service];
  }

  /// As for `attach_own_checks`, a service in the referring input hides those of other inputs.
  [[nodiscard]] std::vector<Location> find(const ServiceId& id, std::size_t referring_input) const {
    const auto found = locations_.find(id);
    if (found == locations_.end()) return {};
    const auto own = std::ranges::find(found->second, referring_input, &Location::input);
    return own != found->second.end() ? std::vector{*own} : found->second;
  }

  void attach_everywhere(const TopLevelCheck& check, std::size_t input) {
    auto& of_input = errors[input];
    const auto targets = find(check.service, input);
    for (const auto& at : targets)
      attach(check, editable(at.input)[at.workload].services[at.service], at.is_sidecar, of_input);
    if (!targets.empty()) return;
    // Finding a hint looks at every service, so it is skipped for errors that will not be shown.
    const bool is_shown = of_input.count(hcl::Severity::error) < hcl::limits::diagnostics;
    of_input.add(
        hcl::error(check.service_range,
                   fmt::format("no input declares a service with the ID {}", in_quotes(check.service.str())),
                   is_shown ? hint_for_missing(check.service) : ""));
  }

  [[nodiscard]] std::string hint_for_missing(const ServiceId& id) const {
    std::vector<std::string_view> known;
    for (const auto& [name, locations] : locations_) {
      if (!locations.front().is_sidecar && service_at(locations.front()).name == id.str())
        return fmt::format("that is a service's name; its ID is {}", in_quotes(name.str()));
      known.emplace_back(name.str());
    }
    auto hint = hcl::did_you_mean(id.str(), known);
    return hint.empty() ? "add the file that declares it to the inputs" : hint;
  }

  void follow_references(std::size_t input) {
    for (auto& workload : editable(input)) {
      const auto own_keys = keys_in(workload);
      for (auto& service : workload.services) {
        for_each_reference(service, [&](ServiceId& reference) {
          if (!own_keys.contains(reference.str())) follow(reference, service, input);
        });
        for_each_alias_by_node(service,
                               [&](ServiceId& reference) { refuse_if_hashed(reference, service, input); });
      }
    }
  }

  /// A workload is declared despite an error of linking, so the alias also gets the ID that exists.
  void refuse_if_hashed(ServiceId& reference, const Service& from, std::size_t input) {
    const auto targets = find(reference, input);
    if (targets.empty() || targets.front().id == reference) return;
    errors[input].add(
        definition::alias_loses_target({}, "an alias of the service at " + from.origin, reference));
    reference = targets.front().id;
  }

  /// A reference to a service that no input declares stays as it is: another program may register that one.
  void follow(ServiceId& reference, const Service& from, std::size_t input) {
    const auto targets = find(reference, input);
    if (targets.empty()) return;
    if (targets.front().id != targets.back().id) {
      errors[input].add(
          hcl::error({},
                     fmt::format("the service at {} refers to {}, which is declared both at {} and at {}",
                                 from.origin, in_quotes(reference.str()), service_at(targets.front()).origin,
                                 service_at(targets.back()).origin),
                     "give those services different IDs"));
    }
    reference = targets.front().id;
  }

  std::span<const Loaded* const> inputs_;
  std::map<ServiceId, std::vector<Location>> locations_;  ///< By the ID that files use for the service.
};

}  // namespace

Links link(std::span<const Loaded* const> inputs, const Owner& owner) {
  Linker linker{inputs, owner};
  Links links{std::move(linker.changed)};
  for (const auto& [input, errors] : linker.errors)
    links.errors.emplace(input, jobspec::refuse(errors).value());
  return links;
}

void link_in_place(std::span<Result<Loaded>> inputs, const Owner& owner) {
  std::vector<Result<Loaded>*> good;
  std::vector<const Loaded*> loaded;
  for (auto& input : inputs) {
    if (!input) continue;
    good.push_back(&input);
    loaded.push_back(&*input);
  }
  if (loaded.empty()) return;
  auto links = link(loaded, owner.empty() ? loaded.front()->default_owner : owner);
  for (auto& [index, workloads] : links.workloads) good[index]->value().workloads = std::move(workloads);
  for (auto& [index, error] : links.errors) *good[index] = fail(std::move(error));
}

std::map<std::size_t, hcl::Diagnostics> link_errors(std::span<const Loaded* const> inputs,
                                                    const Owner& owner) {
  return Linker{inputs, owner}.errors;
}

bool refers_to_other_inputs(const Loaded& input) {
  return !input.top_level_checks.empty() || !outside_references(input).empty();
}

void attach_own_checks(Loaded& input, hcl::Diagnostics& diagnostics) {
  if (input.top_level_checks.empty()) return;
  std::map<ServiceId, std::pair<Service*, bool>> own;
  for (auto& workload : input.workloads) {
    for (auto& service : workload.services) {
      own.try_emplace(written_id(service), &service, false);
      if (service.sidecar) own.try_emplace(sidecar_id(written_id(service)), &service, true);
    }
  }
  std::erase_if(input.top_level_checks, [&](const TopLevelCheck& check) {
    const auto found = own.find(check.service);
    if (found != own.end()) attach(check, *found->second.first, found->second.second, diagnostics);
    return found != own.end();
  });
}

ServiceId written_id(const Service& service) {
  return service.id.empty() ? ServiceId{service.key} : service.id;
}

std::vector<ServiceId> outside_references(const Loaded& input) {
  std::vector<ServiceId> references;
  for (const auto& workload : input.workloads) {
    const auto own_keys = keys_in(workload);
    if (own_keys.empty()) continue;
    for (const auto& service : workload.services) {
      for_each_reference(service, [&](const ServiceId& id) {
        if (!own_keys.contains(id.str())) references.push_back(id);
      });
      for_each_alias_by_node(service, [&](const ServiceId& id) { references.push_back(id); });
    }
  }
  return references;
}

}  // namespace consul_sync::input
