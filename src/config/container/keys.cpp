#include "config/container/keys.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/scanning.h"
#include "base/text.h"
#include "config/container/check_names.h"

namespace consul_sync::container {
namespace {

bool is_name_of_instruction(std::string_view name) {
  constexpr std::array<std::string_view, 6> words{"name",   "id",     "tags",
                                                  "ignore", "weight", "enable_tag_override"};
  return std::ranges::count(words, name) > 0 || name.starts_with("check_") || meant_check_key(name);
}

/// Reads `KEY`, `80_KEY`, `53_udp_KEY` or `8000-8100_KEY`.
Key read_key(const Setting& setting, bool is_label) {
  Key key{&setting, is_label, lowercase(setting.name.substr(key_prefix.size()))};
  const auto underscore = key.name.find('_');
  const auto bounds = split(std::string_view{key.name}.substr(0, underscore), '-');
  const auto first = parse_number<int>(bounds.front());
  const auto last = parse_number<int>(bounds.back());
  if (underscore == key.name.npos || !first || !last || bounds.size() > 2) return key;

  key.name.erase(0, underscore + 1);
  key.first_port = {*first};
  key.last_port = *last;
  key.scope = bounds.size() == 2 ? Key::Scope::range : Key::Scope::port;
  for (const auto& [prefix, protocol] :
       {std::pair{"tcp_", Port::Protocol::tcp}, {"udp_", Port::Protocol::udp}}) {
    // In a key such as `80_TCP_KEEPALIVE`, the protocol is part of a meta key.
    if (key.scope != Key::Scope::port || !key.name.starts_with(prefix) ||
        !is_name_of_instruction(key.name.substr(4)))
      continue;
    key.name.erase(0, 4);
    key.first_port.protocol = protocol;
    key.scope = Key::Scope::port_and_protocol;
  }
  return key;
}

}  // namespace

bool Key::applies_to(Port port) const {
  if (scope == Scope::port_and_protocol) return port == first_port;
  return scope == Scope::every_port || (first_port.number <= port.number && port.number <= last_port);
}

bool Key::is_instruction() const { return is_name_of_instruction(name) || declares_role(); }

bool Key::declares_role() const {
  static const RE2 starts_with_port{R"(^:?\d+/)"};
  return name.size() > role_prefix.size() && name.starts_with(role_prefix) &&
         RE2::PartialMatch(text(), starts_with_port);
}

bool Key::asks_for_service() const {
  return !text().empty() && name != "ignore" && (is_label || is_instruction());
}

std::vector<Key> read_keys(const Container& container, const Settings& settings) {
  std::vector<Key> keys;
  for (const auto& variable : container.environment) {
    if (!variable.name.starts_with(key_prefix)) continue;
    auto key = read_key(variable, false);
    if (key.is_instruction() || settings.meta_from_all_variables ||
        std::ranges::count(settings.meta_variables, variable.name) > 0)
      keys.push_back(std::move(key));
  }
  for (const auto& label : container.labels) {
    if (label.name.starts_with(key_prefix) && label.name != port_label && label.name != network_label)
      keys.push_back(read_key(label, true));
  }
  return keys;
}

Keys keys_for(std::span<const Key> all, Port port) {
  Keys keys;
  for (const auto& key : all) {
    if (!key.applies_to(port)) continue;
    if (auto& chosen = keys[key.name]; key.scope >= chosen.scope) chosen = key;
  }
  return keys;
}

const Key* find_set(const Keys& keys, std::string_view name) {
  const auto found = keys.find(name);
  return found == keys.end() || found->second.text().empty() ? nullptr : &found->second;
}

std::optional<bool> read_switch(const Keys& keys, std::string_view name) {
  constexpr std::array<std::string_view, 4> words_for_off{"false", "no", "off", "0"};
  const auto* key = find_set(keys, name);
  if (key == nullptr) return {};
  return std::ranges::count(words_for_off, lowercase(trimmed(key->text()))) == 0;
}

tl::unexpected<hcl::Diagnostic> bad_key(const Setting& setting, std::string_view what) {
  return tl::unexpected{hcl::error(setting.range, fmt::format("{} {}", hcl::cite(setting.name), what))};
}

}  // namespace consul_sync::container
