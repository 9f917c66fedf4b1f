#include "config/container/keys.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/scanning.h"
#include "base/text.h"

namespace consul_sync::container {
namespace {

/// Which ports a key is for, from the widest to the narrowest.
enum class Scope { every_port, range, port, port_and_protocol };

struct ScopedKey {
  Scope scope{};
  std::string key;
};

/// Reads `KEY`, `80_KEY`, `53_udp_KEY` or `8000-8100_KEY`. Returns nothing if it is for other ports.
std::optional<ScopedKey> narrow_to(Port port, const std::string& key) {
  const auto underscore = key.find('_');
  if (underscore == key.npos) return ScopedKey{Scope::every_port, key};
  const auto bounds = split(std::string_view{key}.substr(0, underscore), '-');
  const auto first = parse_number<int>(bounds.front());
  const auto last = parse_number<int>(bounds.back());
  if (!first || !last || bounds.size() > 2) return ScopedKey{Scope::every_port, key};
  if (port.number < *first || port.number > *last) return {};

  const auto rest = key.substr(underscore + 1);
  if (bounds.size() == 2) return ScopedKey{Scope::range, rest};
  for (const auto& [prefix, protocol] :
       {std::pair{"tcp_", Port::Protocol::tcp}, {"udp_", Port::Protocol::udp}}) {
    // In a key such as `80_TCP_KEEPALIVE`, the protocol is part of a meta key.
    if (!rest.starts_with(prefix) || !is_instruction(rest.substr(4))) continue;
    if (port.protocol != protocol) return {};
    return ScopedKey{Scope::port_and_protocol, rest.substr(4)};
  }
  return ScopedKey{Scope::port, rest};
}

bool reads_variable(std::string_view key, const KeyValue& value, const Settings& settings) {
  return is_instruction(key) || declares_role(key, value) || settings.meta_from_all_variables ||
         std::ranges::count(settings.meta_variables, value.setting->name) > 0;
}

}  // namespace

bool declares_role(std::string_view key, const KeyValue& value) {
  static const RE2 starts_with_port{R"(^:?\d+/)"};
  return key.size() > role_prefix.size() && key.starts_with(role_prefix) &&
         RE2::PartialMatch(value.text(), starts_with_port);
}

bool is_instruction(std::string_view key) {
  constexpr std::array<std::string_view, 5> words{"name", "id", "tags", "ignore", "enable_tag_override"};
  return std::ranges::count(words, key) > 0 || key.starts_with("check_");
}

Keys keys_for(const Container& container, Port port, const Settings& settings) {
  Keys keys;
  std::map<std::string, Scope> scopes;
  for (const auto* list : {&container.environment, &container.labels}) {
    for (const auto& setting : *list) {
      if (!setting.name.starts_with(key_prefix)) continue;
      const auto found = narrow_to(port, lowercase(setting.name.substr(key_prefix.size())));
      if (!found || found->scope < scopes[found->key]) continue;
      const KeyValue value{&setting, found->scope >= Scope::port};
      if (list == &container.environment && !reads_variable(found->key, value, settings)) continue;
      scopes[found->key] = found->scope;
      keys[found->key] = value;
    }
  }
  return keys;
}

const KeyValue* find_set(const Keys& keys, std::string_view key) {
  const auto found = keys.find(key);
  return found == keys.end() || found->second.text().empty() ? nullptr : &found->second;
}

std::optional<bool> read_switch(const Keys& keys, std::string_view key) {
  constexpr std::array<std::string_view, 4> words_for_off{"false", "no", "off", "0"};
  const auto* value = find_set(keys, key);
  if (value == nullptr) return {};
  return std::ranges::count(words_for_off, lowercase(trimmed(value->text()))) == 0;
}

tl::unexpected<hcl::Diagnostic> bad_key(const Setting& setting, std::string_view what) {
  return tl::unexpected{hcl::error(setting.range, fmt::format("{} {}", hcl::cite(setting.name), what))};
}

}  // namespace consul_sync::container
