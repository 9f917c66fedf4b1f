#include "config/jobspec/node.h"

#include <array>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <sys/utsname.h>

#include "base/collections.h"
#include "base/host_port.h"
#include "base/text.h"
#include "config/fields/fields.h"
#include "config/fields/file.h"
#include "config/jobspec/host_network.h"
#include "config/jobspec/scanning.h"

namespace consul_sync::jobspec {
namespace {

using fields::Fields;
using fields::Layout;
using fields::Text;

const Layout agent_config_layout{.values = {"name", "datacenter", "region"},
                                 .blocks = {"client"},
                                 .labelled_blocks = {"plugin"},
                                 .others = Layout::Others::refuse_typos};
const Layout client_config_layout{.values = {"enabled", "node_class", "node_pool", "max_kill_timeout"},
                                  .maps = {"meta", "options"},
                                  .labelled_blocks = {"host_network"},
                                  .others = Layout::Others::refuse_typos};
const Layout host_network_layout{.values = {"cidr", "interface"}, .others = Layout::Others::refuse_typos};
const Layout plugin_layout{.blocks = {"config"}, .others = Layout::Others::skip};
const Layout raw_exec_layout{.values = {"enabled"}, .others = Layout::Others::refuse_typos};

constexpr std::string_view driver_fact = "attr.driver.";
constexpr std::string_view raw_exec_option = "driver.raw_exec.enable";
constexpr std::array<std::string_view, 5> driver_options{
    raw_exec_option, "driver.allowlist", "driver.whitelist", "driver.denylist", "driver.blacklist"};

/// Returns Go's name for a kernel's architecture.
std::string go_architecture(std::string_view machine) {
  if (machine == "x86_64") return "amd64";
  if (machine == "aarch64") return "arm64";
  if (machine.starts_with("arm")) return "arm";
  return std::string{machine.ends_with("86") ? "386" : machine};
}

void set_from_config(Node& node, const std::string& name, const Text& value) {
  node.facts[name] = {value.value, Fact::From::config, hcl::to_string(value.range)};
}

void copy_setting(Node& node, const std::string& name, const Fields& block, std::string_view key) {
  if (const auto value = block.text(key); !value.empty()) set_from_config(node, name, value);
}

void switch_raw_exec(Node& node, bool enabled, hcl::Range where) {
  node.raw_exec_enabled = enabled;
  set_from_config(node, "attr.driver.raw_exec", {"1", where});
}

std::set<std::string> driver_names(std::string_view list) {
  std::set<std::string> names;
  for (const auto name : split(list, ',')) {
    if (!trimmed(name).empty()) names.emplace(trimmed(name));
  }
  return names;
}

void read_client_option(Node& node, const fields::Pair& option, const Fields& client) {
  const auto& key = option.key.value;
  if (key == raw_exec_option) {
    switch_raw_exec(node, parse_boolean(option.value.value) == true, option.value.range);
  } else if (key == "driver.allowlist" || key == "driver.whitelist") {
    node.allowed_drivers = driver_names(option.value.value);
  } else if (key == "driver.denylist" || key == "driver.blacklist") {
    node.denied_drivers = driver_names(option.value.value);
  } else if (auto hint = hcl::did_you_mean(key, driver_options); !hint.empty()) {
    client.warn(option.key.range, fmt::format("Nomad has no option {}, and ignores it", in_quotes(key)),
                std::move(hint));
  }
}

void read_host_networks(Node& node, const Fields& client, const std::string& main_address) {
  if (!client.has("host_network")) return;
  auto candidates = addresses_of_this_host();
  if (!main_address.empty()) candidates.insert(candidates.begin(), {"", main_address});
  for (const auto& block : client.blocks("host_network", host_network_layout)) {
    const auto cidr = block.text("cidr");
    const HostNetwork network{cidr.value, block.text("interface").value};
    const bool is_usable = cidr.empty() ? !network.interface.empty() : is_cidr(cidr.value);
    if (!is_usable)
      block.warn(cidr.range, R"(a host_network needs an interface, or a cidr such as "10.0.0.0/8")");
    node.host_networks[block.label().value] = is_usable ? address_in(network, candidates).value_or("") : "";
  }
}

void read_plugin(Node& node, const Fields& plugin) {
  const auto& name = plugin.label();
  if (name.value != "raw_exec") {
    constexpr std::string_view prefix = "nomad-driver-";
    set_from_config(node,
                    "attr.driver." + name.value.substr(name.value.starts_with(prefix) ? prefix.size() : 0),
                    {"1", name.range});
    return;
  }
  for (const auto& config : plugin.blocks("config", raw_exec_layout)) {
    if (const auto enabled = config.flag("enabled"))
      switch_raw_exec(node, *enabled, config.range_of("enabled"));
  }
}

}  // namespace

Node Node::with_defaults() {
  Node node;
  for (const auto& [name, value] : {std::pair{"node.datacenter", "dc1"}, std::pair{"node.region", "global"},
                                    std::pair{"node.pool", "default"}, std::pair{"node.class", ""}}) {
    node.facts[name] = {value, Fact::From::nomad_default, "Nomad's default"};
  }
  return node;
}

void Node::add_host_facts() {
  const auto add = [&](const char* name, std::string value) {
    facts[name] = {std::move(value), Fact::From::host, "this host"};
  };
  add("attr.cpu.numcores", std::to_string(std::thread::hardware_concurrency()));
  utsname host{};
  if (uname(&host) != 0) return;
  add("attr.kernel.name", lowercase(host.sysname));
  add("attr.kernel.version", host.release);
  add("attr.kernel.arch", host.machine);
  add("attr.cpu.arch", go_architecture(host.machine));
  add("attr.unique.hostname", host.nodename);
  add("node.unique.name", host.nodename);
}

void Node::add_config(const hcl::SourcePtr& source, const std::string& address,
                      hcl::Diagnostics& diagnostics) {
  const auto document = diagnostics.take(fields::parse_config(source));
  if (!document) return;
  if (document->root.members().empty()) {
    diagnostics.add(hcl::error(fields::start_of(*source), "this node configuration is empty"));
    return;
  }
  configured = true;
  fields::ValueReader reader{fields::Dialect::nomad_config, diagnostics};
  const Fields agent{reader, document->root, document->root.range, agent_config_layout};
  copy_setting(*this, "node.unique.name", agent, "name");
  copy_setting(*this, "node.datacenter", agent, "datacenter");
  copy_setting(*this, "node.region", agent, "region");
  for (const auto& client : agent.blocks("client", client_config_layout)) {
    copy_setting(*this, "node.class", client, "node_class");
    copy_setting(*this, "node.pool", client, "node_pool");
    max_kill_timeout = client.duration("max_kill_timeout").value_or(max_kill_timeout);
    read_host_networks(*this, client, address);
    for (const auto& [key, value] : client.pairs("meta")) set_from_config(*this, "meta." + key.value, value);
    for (const auto& option : client.pairs("options")) read_client_option(*this, option, client);
  }
  for (const auto& plugin : agent.blocks("plugin", plugin_layout)) read_plugin(*this, plugin);

  std::erase_if(facts, [&](const auto& fact) {
    return fact.first.starts_with(driver_fact) && has_turned_off(fact.first.substr(driver_fact.size()));
  });
}

std::string Node::address() const { return find_address ? find_address() : loopback; }

const Fact* Node::find(std::string_view name) const { return find_in(facts, name); }

bool Node::has_turned_off(const std::string& driver) const {
  return configured && ((driver == "raw_exec" && !raw_exec_enabled) || denied_drivers.contains(driver) ||
                        (!allowed_drivers.empty() && !allowed_drivers.contains(driver)));
}

bool Node::is_undetected(std::string_view name) const {
  if (has_all_facts || find(name) != nullptr) return false;
  if (name.starts_with(driver_fact)) return !has_turned_off(std::string{name.substr(driver_fact.size())});
  return name.starts_with("attr.") || name == "node.unique.id";
}

bool is_fact_name(std::string_view name) {
  return name.starts_with("node.") || name.starts_with("attr.") || name.starts_with("meta.");
}

}  // namespace consul_sync::jobspec
