#include "config/input/job_names.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "config/jobspec/render.h"

namespace consul_sync::input {
namespace {

/// Returns a hint that suggests a similar name, or else lists the names.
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

/// A label that Connect adds contains the service's name, and that name may have a `${...}` in it.
bool may_become(std::string_view written, std::string_view label) {
  const auto reference = written.find("${");
  return reference == written.npos ? label == written : label.starts_with(written.substr(0, reference));
}

}  // namespace

void JobNames::add(const jobspec::JobSpec& job) {
  has_job_ = true;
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

std::optional<hcl::Diagnostic> JobNames::unknown_group(const Options& options) const {
  const auto& group = options.group;
  if (group.empty() || groups_.contains(group)) return {};
  return hcl::error(
      {},
      fmt::format("{} {} names no group", options.wording->name(jobspec::Setting::group), in_quotes(group)),
      choices_for(group, groups_, "groups"));
}

std::optional<hcl::Diagnostic> JobNames::unused_port(std::string_view key, std::string_view setting) const {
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
                        fmt::format("{} {} has no effect: there is no job, group or task {}", setting,
                                    printable(key), in_quotes(scope)),
                        choices_for(scope, scopes, "names"));
  }
  if (std::ranges::any_of(labels, [&](const auto& written) { return may_become(written, label); })) return {};
  return hcl::warning({},
                      fmt::format("{} {} has no effect: there is no port {}{}", setting, printable(key),
                                  in_quotes(label), is_scoped ? " in " + in_quotes(scope) : ""),
                      choices_for(label, labels, "ports"));
}

std::vector<hcl::Diagnostic> JobNames::unused_options(const Options& options,
                                                      const Settings& settings) const {
  using jobspec::Setting;
  std::vector<hcl::Diagnostic> warnings;
  if (!has_job_) {
    for (const auto& [setting, given] : {std::pair{Setting::variable, !options.vars.empty()},
                                         std::pair{Setting::variable_file, !options.var_files.empty()},
                                         std::pair{Setting::port, !options.ports.empty()},
                                         std::pair{Setting::group, !options.group.empty()}}) {
      const bool is_for_variables = setting == Setting::variable || setting == Setting::variable_file;
      if (!given || (is_for_variables && has_evaluated_definition_)) continue;
      warnings.push_back(hcl::warning(
          {}, fmt::format("{} has no effect: no input is a Nomad job{}", options.wording->name(setting),
                          is_for_variables ? " or has variables" : "")));
    }
    return warnings;
  }
  for (const auto& port : settings.ports) {
    if (auto warning = unused_port(port.first, options.wording->name(Setting::port)))
      warnings.push_back(std::move(*warning));
  }
  return warnings;
}

}  // namespace consul_sync::input
