#include "config/input/flag_targets.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "config/jobspec/render.h"

namespace consul_sync::input {
namespace {

/// The near miss, or else what there is to choose from.
std::string choices_for(std::string_view given, const NameSet& names, std::string_view plural) {
  constexpr std::size_t most_shown = 20;
  fields::Names known{names.begin(), names.end()};
  if (auto near = hcl::did_you_mean(given, known); !near.empty()) return near;
  if (known.empty()) return fmt::format("there are no {}", plural);
  if (known.size() > most_shown) {
    known.resize(most_shown);
    known.emplace_back("...");
  }
  return printable(fmt::format("the {} are: {}", plural, fmt::join(known, ", ")));
}

NameSet port_labels_of(const jobspec::UnitSpec& unit) {
  NameSet labels;
  if (unit.network) {
    for (const auto& port : unit.network->ports) labels.insert(port.label.value);
  }
  for (const auto& service : unit.services) {
    for (auto& label : implied_ports(service, service.name.value)) labels.insert(std::move(label));
  }
  return labels;
}

/// A label that Connect implies holds its service's name, of which a node may fill in a part.
bool may_become(std::string_view written, std::string_view label) {
  const auto reference = written.find("${");
  return reference == written.npos ? label == written : label.starts_with(written.substr(0, reference));
}

}  // namespace

void FlagTargets::add(const jobspec::JobSpec& job) {
  for (const auto& group : job.groups) {
    groups_.insert(group.name.value);
    Ports of_group{{job.id.value, job.name, group.name.value}, port_labels_of(group)};
    for (const auto& task : group.tasks) {
      ports_.push_back({{job.id.value, job.name, group.name.value, task.name.value}, port_labels_of(task)});
      of_group.scopes.insert(task.name.value);
    }
    ports_.push_back(std::move(of_group));
  }
}

std::optional<hcl::Diagnostic> FlagTargets::unknown_group(const std::string& group) const {
  if (group.empty() || groups_.contains(group)) return {};
  return hcl::error({}, fmt::format("--group {} names no group", in_quotes(group)),
                    choices_for(group, groups_, "groups"));
}

std::optional<hcl::Diagnostic> FlagTargets::idle_port(std::string_view key) const {
  const auto slash = key.rfind('/');
  const bool is_scoped = slash != key.npos;
  const auto scope = key.substr(0, slash);
  const auto label = key.substr(is_scoped ? slash + 1 : 0);
  NameSet scopes;
  NameSet labels;
  for (const auto& ports : ports_) {
    scopes.insert(ports.scopes.begin(), ports.scopes.end());
    if (!is_scoped || ports.scopes.contains(scope)) labels.insert(ports.labels.begin(), ports.labels.end());
  }
  if (is_scoped && !scopes.contains(scope)) {
    return hcl::warning({},
                        fmt::format("--port {} has no effect: there is no job, group or task {}",
                                    printable(key), in_quotes(scope)),
                        choices_for(scope, scopes, "names"));
  }
  if (std::ranges::any_of(labels, [&](const auto& written) { return may_become(written, label); })) return {};
  return hcl::warning({},
                      fmt::format("--port {} has no effect: there is no port {}{}", printable(key),
                                  in_quotes(label), is_scoped ? " in " + in_quotes(scope) : ""),
                      choices_for(label, labels, "ports"));
}

std::vector<hcl::Diagnostic> FlagTargets::idle_flags(const Options& options, const Flags& flags) const {
  std::vector<hcl::Diagnostic> warnings;
  if (groups_.empty()) {
    for (const auto& [flag, given] :
         {std::pair{"--var", !options.vars.empty()}, std::pair{"--var-file", !options.var_files.empty()},
          std::pair{"--port", !options.ports.empty()}, std::pair{"--group", !options.group.empty()}}) {
      if (given)
        warnings.push_back(hcl::warning({}, fmt::format("{} has no effect: no input is a Nomad job", flag)));
    }
    return warnings;
  }
  for (const auto& port : flags.ports) {
    if (auto warning = idle_port(port.first)) warnings.push_back(std::move(*warning));
  }
  return warnings;
}

}  // namespace consul_sync::input
