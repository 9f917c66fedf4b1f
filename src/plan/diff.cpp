#include "plan/diff.h"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/text.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/registration.h"
#include "model/words.h"

namespace consul_sync {
namespace {

using Value = FieldChange::Value;
using Lines = std::vector<std::string>;

Value shown(const std::string& text) { return text.empty() ? Value{} : text; }
Value shown(const ServiceId& id) { return shown(id.str()); }
Value shown(int number) { return std::int64_t{number}; }
Value shown(bool flag) { return flag; }
Value shown(const Lines& lines) { return lines; }
Value shown(ServiceKind kind) { return shown(std::string{to_word(kind)}); }
Value shown(const TaggedAddress& at) { return host_and_port(at.address, at.port); }

// The digest and the hash of the tags are compared apart, and marks of later releases not at all.
bool is_compared_meta(std::string_view key) {
  return key == marks::owner_key || !(key.starts_with(marks::reserved_prefix) || key.starts_with("consul-"));
}

bool is_added_by_consul(std::string_view tag) {
  return tag.starts_with("consul-") || tag == "lan_ipv4" || tag == "wan_ipv4" || tag == "lan_ipv6" ||
         tag == "wan_ipv6";
}

Lines upstream_lines(const Proxy& proxy) {
  Lines lines;
  for (const auto& upstream : proxy.upstreams) {
    lines.push_back(fmt::format("{} on port {}", upstream.destination_name, upstream.local_bind_port));
  }
  return lines;
}

std::string check_line(std::string_view name, const CheckId& id, std::string_view type) {
  return fmt::format("{} ({})", name.empty() ? id.str() : name, type);
}

/// Compares one service or sidecar.
class Comparison {
 public:
  Comparison(const Service& want, const Service& have, Role role, Difference& out)
      : want_(want), have_(have), role_(role), out_(out) {}

  void fields() {
    defaulted("name", have_.name, want_.name);
    defaulted("kind", have_.kind, want_.kind);
    defaulted("address", have_.address, want_.address);
    if (want_.ports.empty()) defaulted("port", have_.port, want_.port);
    defaulted("socket_path", have_.socket_path, want_.socket_path);
    if (!tags_are_overridable(want_, have_)) defaulted("tags", have_.tags, want_.tags);
    if (!want_.meta.empty()) meta();
    tagged_addresses();
    exact("weights.passing", have_.weights.passing, want_.weights.passing);
    exact("weights.warning", have_.weights.warning, want_.weights.warning);
    exact("enable_tag_override", have_.enable_tag_override, want_.enable_tag_override);
    exact("connect.native", have_.connect_native, want_.connect_native);
    if (want_.proxy) proxy(have_.proxy ? *have_.proxy : Proxy{}, *want_.proxy);
  }

  void checks(const Situation& situation) {
    const auto expected = expected_checks();
    std::vector<const CheckState*> ours;
    std::size_t matching = 0;
    for (const auto& check : situation.observed.checks_of(have_.id)) {
      const auto wanted = std::ranges::find(expected, check.id, &Expected::id);
      if (wanted == expected.end() && !situation.ownership.owns(check, have_)) continue;
      ours.push_back(&check);
      if (wanted == expected.end()) {
        out_.stale_checks.push_back(check.id);
      } else if (check.type.empty() || check.type == wanted->type) {
        ++matching;
      }
    }
    if (matching == expected.size() && matching == ours.size()) return;
    out_.checks_missing |= matching < expected.size();

    Lines before;
    Lines after;
    for (const auto* check : ours) before.push_back(check_line(check->name, check->id, check->type));
    for (const auto& check : expected)
      after.push_back(check_line(name_of(check, situation), check.id, check.type));
    if (!std::ranges::is_permutation(before, after)) exact("checks", before, after);
  }

 private:
  struct Expected {
    CheckId id;
    std::string_view name;
    std::string_view type;
  };

  [[nodiscard]] std::vector<Expected> expected_checks() const {
    if (role_ == Role::sidecar && want_.checks.empty()) {
      return {{default_check_id(want_.id, 0, 2), {}, "tcp"}, {default_check_id(want_.id, 1, 2), {}, "alias"}};
    }
    std::vector<Expected> expected;
    expected.reserve(want_.checks.size());
    for (const auto& check : want_.checks) expected.push_back({check.id, check.name, type_of(check.probe)});
    return expected;
  }

  // The agent names a check that has no name.
  static std::string_view name_of(const Expected& check, const Situation& situation) {
    const auto* registered = situation.observed.find_check(check.id);
    return check.name.empty() && registered != nullptr ? registered->name : check.name;
  }

  void record(std::string_view field, Value before, Value after) {
    out_.changes.push_back({(role_ == Role::sidecar ? "sidecar." : "") + std::string{field},
                            std::move(before), std::move(after)});
  }

  template <class T>
  void exact(std::string_view field, const T& have, const T& want) {
    if (have != want) record(field, shown(have), shown(want));
  }

  template <class T>
  void if_declared(std::string_view field, const T& have, const T& want) {
    if (want != T{}) exact(field, have, want);
  }

  template <class T>
  void defaulted(std::string_view field, const T& have, const T& want) {
    if (role_ == Role::parent || want != T{}) exact(field, have, want);
  }

  void meta() {
    for (const auto& [key, value] : want_.meta) {
      if (!is_compared_meta(key)) continue;
      const auto held = have_.meta.find(key);
      if (held == have_.meta.end()) {
        record("meta." + key, {}, value);
      } else if (held->second != value) {
        record("meta." + key, held->second, value);
      }
    }
    for (const auto& [key, value] : have_.meta) {
      if (is_compared_meta(key) && !want_.meta.contains(key)) record("meta." + key, value, {});
    }
  }

  void tagged_addresses() {
    for (const auto& [tag, at] : want_.tagged_addresses) {
      const auto held = have_.tagged_addresses.find(tag);
      if (held == have_.tagged_addresses.end()) {
        record("tagged_addresses." + tag, {}, shown(at));
      } else if (!tag.starts_with("consul-")) {
        exact("tagged_addresses." + tag, held->second, at);
      }
    }
    for (const auto& [tag, at] : have_.tagged_addresses) {
      if (!is_added_by_consul(tag) && !want_.tagged_addresses.contains(tag))
        record("tagged_addresses." + tag, shown(at), {});
    }
  }

  // Consul merges central configuration into the rest of a proxy, so that is left to the digest.
  void proxy(const Proxy& have, const Proxy& want) {
    if_declared("proxy.destination_service_name", have.destination_service_name,
                want.destination_service_name);
    if_declared("proxy.destination_service_id", have.destination_service_id, want.destination_service_id);
    if_declared("proxy.local_service_address", have.local_service_address, want.local_service_address);
    if_declared("proxy.local_service_port", have.local_service_port, want.local_service_port);
    const auto before = upstream_lines(have);
    const auto after = upstream_lines(want);
    if (!std::ranges::is_permutation(before, after)) exact("proxy.upstreams", before, after);
  }

  const Service& want_;
  const Service& have_;
  Role role_;
  Difference& out_;
};

}  // namespace

Difference diff(const Service& wanted, const Service& registered, const Situation& situation) {
  Difference difference;
  for (const auto* part : with_sidecar(wanted)) {
    const auto role = role_of(*part, wanted);
    const auto* have = role == Role::parent ? &registered : situation.observed.find(part->id);
    if (have == nullptr) {
      difference.changes.push_back({"sidecar", {}, part->id.str()});
      continue;
    }
    difference.declaration_changed |=
        marks::value_of(*have, marks::digest_key) != marks::value_of(wanted, marks::digest_key);
    Comparison comparison{*part, *have, role, difference};
    comparison.fields();
    comparison.checks(situation);
  }
  return difference;
}

bool tags_are_overridable(const Service& wanted, const Service& registered) {
  return wanted.enable_tag_override &&
         marks::value_of(wanted, marks::tags_key) == marks::value_of(registered, marks::tags_key);
}

}  // namespace consul_sync
