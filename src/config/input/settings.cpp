#include "config/input/settings.h"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "base/host_port.h"
#include "base/text.h"
#include "config/jobspec/messages.h"
#include "config/jobspec/scanning.h"

namespace consul_sync::input {
namespace {

using jobspec::Setting;
using Assignments = std::map<std::string, std::string>;

enum class Holds { plain_text, secrets };

/// Splits each text at its first `=`. Of two with the same name, the later one wins.
Assignments split_assignments(const std::vector<std::string>& texts, std::string_view usage, Holds holds,
                              hcl::Diagnostics& diagnostics) {
  Assignments assignments;
  for (const auto& text : texts) {
    const auto equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
      const auto found = holds == Holds::secrets ? "" : ", found " + in_quotes(text);
      diagnostics.add(hcl::error({}, fmt::format("expected {}{}", usage, found)));
    } else {
      assignments[text.substr(0, equals)] = text.substr(equals + 1);
    }
  }
  return assignments;
}

void check_address(std::string_view setting, const std::string& address, hcl::Diagnostics& diagnostics) {
  if (address.empty() || is_reachable_host(address)) return;
  diagnostics.add(hcl::error(
      {}, fmt::format("{} {} is not an address that others can connect to", setting, in_quotes(address)),
      "give one IP address or host name, without a port or brackets"));
}

/// Nomad has only a few `node.*` facts. Any other is a mistake, and so is one of them without its `node.`.
void warn_of_misnamed_fact(const std::string& name, std::string_view setting, hcl::Diagnostics& diagnostics) {
  const auto& known = jobspec::node_fact_names;
  const auto is_known = [&](std::string_view each) { return std::ranges::find(known, each) != known.end(); };
  const auto key = name.substr(name.find('.') + 1);
  if (name.starts_with("attr.") && is_known("node." + key)) {
    diagnostics.add(hcl::warning({}, fmt::format("{} {} sets {}", setting, key, name),
                                 fmt::format(R"(did you mean "node.{}"?)", key)));
  } else if (name.starts_with("node.") && !is_known(name)) {
    diagnostics.add(hcl::warning({},
                                 fmt::format("{} {} sets what no Nomad node has", setting, printable(name)),
                                 hcl::did_you_mean(name, known)));
  }
}

}  // namespace

std::map<std::string, std::string> process_environment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text{*entry};
    if (const auto equals = text.find('='); equals != text.npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

Result<Settings> parse_settings(const Options& options) {
  hcl::Diagnostics diagnostics;
  const auto named = [&](Setting setting) { return options.wording->name(setting); };
  Settings settings{
      .variables = {.values = split_assignments(options.vars, named(Setting::variable) + " NAME=VALUE",
                                                Holds::secrets, diagnostics),
                    .allow_undeclared = options.allow_undeclared_vars,
                    .wording = options.wording}};
  constexpr std::string_view variable_prefix = "NOMAD_VAR_";
  for (const auto& [name, value] : options.environment) {
    if (name.starts_with(variable_prefix))
      settings.variables.environment[name.substr(variable_prefix.size())] = value;
  }
  for (const auto& [name, value] : split_assignments(options.attrs, named(Setting::node_fact) + " NAME=VALUE",
                                                     Holds::plain_text, diagnostics)) {
    settings.facts[jobspec::is_fact_name(name) ? name : "attr." + name] = value;
  }
  for (const auto& [label, text] : split_assignments(
           options.ports, named(Setting::port) + " [SCOPE/]LABEL=NUMBER", Holds::plain_text, diagnostics)) {
    if (const auto number = parse_port(text)) {
      settings.ports[label] = *number;
    } else {
      diagnostics.add(
          hcl::error({}, fmt::format("{} {}: {} is not a number from 1 to {}", named(Setting::port),
                                     printable(label), in_quotes(text), highest_port)));
    }
  }
  check_address(named(Setting::address), options.address, diagnostics);
  check_address(named(Setting::alloc_address), options.alloc_address, diagnostics);
  if (options.alloc_index.value_or(0) < 0)
    diagnostics.add(hcl::error({}, named(Setting::alloc_index) + " cannot be negative"));
  if (diagnostics.has_errors()) return jobspec::refuse(diagnostics);
  return settings;
}

jobspec::Node describe_node(const Options& options, const Settings& settings, hcl::Diagnostics& diagnostics) {
  constexpr auto by_option = jobspec::Fact::From::flag;
  auto node = jobspec::Node::with_defaults();
  node.add_host_facts();
  for (const auto& file : options.node_configs) {
    if (const auto source = diagnostics.take(fields::read_source(file, streams_of(options))))
      node.add_config(*source, options.address, diagnostics);
  }
  node.find_address = options.find_node_address;
  auto& address = node.facts["attr.unique.network.ip-address"];
  if (options.address.empty()) {
    address = {node.address(), jobspec::Fact::From::host, node.find_address ? "the agent" : "assumed"};
  } else {
    address = {options.address, by_option, options.wording->name(Setting::address)};
    if (options.agent_is_remote) node.find_address = [given = options.address] { return given; };
  }
  const auto setting = options.wording->name(Setting::node_fact);
  for (const auto& [name, value] : settings.facts) {
    warn_of_misnamed_fact(name, setting, diagnostics);
    node.facts[name] = {value, by_option, setting};
  }
  return node;
}

}  // namespace consul_sync::input
