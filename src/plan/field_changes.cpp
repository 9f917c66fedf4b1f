#include "plan/field_changes.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/host_port.h"
#include "model/field_table.h"
#include "model/marks.h"
#include "model/mesh.h"
#include "model/words.h"

namespace consul_sync {
namespace {

using field_table::Compared;
using TaggedAddresses = std::map<std::string, TaggedAddress>;
using ShownValue = FieldChange::Value;
using ShownList = std::vector<std::string>;

// Each `shown` function returns a value as a plan shows it.

ShownValue shown(const std::string& text) { return text.empty() ? ShownValue{} : text; }
ShownValue shown(const ServiceId& id) { return shown(id.str()); }
ShownValue shown(int number) { return std::int64_t{number}; }
ShownValue shown(bool flag) { return flag; }
ShownValue shown(const ShownList& texts) { return texts; }
ShownValue shown(field_table::Enumeration auto value) { return shown(std::string{to_word(value)}); }
ShownValue shown(const TaggedAddress& at) { return host_and_port(at.address, at.port); }
ShownValue shown(const OpaqueJson& json) { return shown(json.text); }

// Each `line_for` function returns an item of a list as one line, or "" if the item is to be ignored.

std::string line_for(const NamedPort& port) {
  return fmt::format("{} on port {}{}", port.name, port.port, port.is_default ? " (default)" : "");
}

std::string line_for(const ExposedPath& exposed) {
  return fmt::format("{} on port {}", exposed.path, exposed.listener_port);
}

std::string line_for(const Upstream& upstream) {
  if (!has_local_bind(upstream)) return "";
  return upstream.local_bind_port != 0
             ? fmt::format("{} on port {}", upstream.destination_name, upstream.local_bind_port)
             : fmt::format("{} on socket {}", upstream.destination_name, upstream.local_bind_socket_path);
}

template <field_table::Record Item>
ShownList lines_for(const std::vector<Item>& items) {
  ShownList lines;
  for (const auto& item : items) {
    if (auto line = line_for(item); !line.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

template <field_table::Record Item>
ShownValue shown(const std::vector<Item>& items) {
  return lines_for(items);
}

std::string joined(std::string_view prefix, std::string_view name) {
  return prefix.empty() ? std::string{name} : fmt::format("{}.{}", prefix, name);
}

bool is_reserved_by_consul(std::string_view key) {
  return key.starts_with("consul-") && key != wan_federation_key;
}

// The owner is the only reserved mark that is compared as meta. The other marks are compared by the code
// that uses them, or come from a later release.
bool is_compared_meta(std::string_view key) {
  return key == marks::owner_key || !(key.starts_with(marks::reserved_prefix) || is_reserved_by_consul(key));
}

bool is_address_added_by_consul(std::string_view tag) {
  return is_reserved_by_consul(tag) || tag == "lan_ipv4" || tag == "wan_ipv4" || tag == "lan_ipv6" ||
         tag == "wan_ipv6";
}

/// Collects the fields in which one service or sidecar differs from its registration.
class FieldComparer {
 public:
  FieldComparer(const Service& wanted, const Service& registered, bool is_sidecar)
      : wanted_(wanted), registered_(registered), is_sidecar_(is_sidecar) {}

  std::vector<FieldChange> run() && {
    const std::string prefix = is_sidecar_ ? "sidecar" : "";
    compare_row(prefix, field_table::Row{"name", "Name", &Service::name, Compared::unless_inherited},
                registered_, wanted_);
    compare(prefix, registered_, wanted_);
    return std::move(changes_);
  }

 private:
  [[nodiscard]] bool applies(Compared rule, bool is_declared) const {
    const bool is_inherited = is_sidecar_ && !is_declared;
    switch (rule) {
      case Compared::always:
        return true;
      case Compared::if_declared:
        return is_declared;
      case Compared::unless_inherited:
        return !is_inherited;
      case Compared::unless_named_ports:
        return !is_inherited && wanted_.ports.empty();
      case Compared::unless_tag_override:
        return !is_inherited && !tags_are_overridable(wanted_, registered_);
      case Compared::only_on_proxies:
        return is_declared &&
               (is_sidecar_ ? !is_gateway(wanted_.kind) : wanted_.kind == ServiceKind::connect_proxy);
      case Compared::never:
        break;
    }
    return false;
  }

  template <class Parent, class Value>
  void compare_row(const std::string& prefix, const field_table::Row<Parent, Value>& row, const Parent& have,
                   const Parent& want) {
    const auto& before = have.*row.member;
    const auto& after = want.*row.member;
    if (before != after && applies(row.compared, after != Value{})) {
      compare(joined(prefix, row.name), before, after);
    }
  }

  template <class T>
  void compare(const std::string& name, const T& have, const T& want) {
    if constexpr (field_table::Record<T>) {
      field_table::for_each_row<T>([&](const auto& row) { compare_row(name, row, have, want); });
    } else {
      changes_.push_back({name, shown(have), shown(want)});
    }
  }

  template <class T>
  void compare(const std::string& name, const Boxed<T>& have, const Boxed<T>& want) {
    compare(name, have ? *have : T{}, want ? *want : T{});
  }

  // The order of a list of records has no meaning.
  template <field_table::Record Item>
  void compare(const std::string& name, const std::vector<Item>& have, const std::vector<Item>& want) {
    const auto before = lines_for(have);
    const auto after = lines_for(want);
    if (!std::ranges::is_permutation(before, after)) compare(name, before, after);
  }

  void compare(const std::string& name, const Meta& have, const Meta& want) {
    std::ranges::move(pair_changes(name, have, want, is_compared_meta), std::back_inserter(changes_));
  }

  void compare(const std::string& name, const TaggedAddresses& have, const TaggedAddresses& want) {
    for (const auto& [tag, at] : want) {
      const auto held = have.find(tag);
      if (held == have.end()) {
        changes_.push_back({joined(name, tag), {}, shown(at)});
      } else if (held->second != at && !is_reserved_by_consul(tag)) {
        changes_.push_back({joined(name, tag), shown(held->second), shown(at)});
      }
    }
    for (const auto& [tag, at] : have) {
      if (!is_address_added_by_consul(tag) && !want.contains(tag)) {
        changes_.push_back({joined(name, tag), shown(at), {}});
      }
    }
  }

  const Service& wanted_;
  const Service& registered_;
  bool is_sidecar_;
  std::vector<FieldChange> changes_;
};

/// Collects the fields that a new service sets.
struct FieldLister {
  std::vector<FieldChange> fields;

  template <class T>
  void list(const std::string& name, const T& value) {
    if constexpr (field_table::Record<T>) {
      field_table::for_each_row<T>([&](const auto& row) {
        const auto& field = value.*row.member;
        // A weight of zero is a setting, so both weights are shown.
        const bool is_set = std::is_same_v<T, Weights> || field != std::remove_cvref_t<decltype(field)>{};
        if (is_set && row.compared != Compared::never) list(joined(name, row.name), field);
      });
    } else {
      fields.push_back({name, {}, shown(value)});
    }
  }

  template <class T>
  void list(const std::string& name, const Boxed<T>& value) {
    list(name, *value);
  }

  void list(const std::string& name, const Meta& meta) {
    for (const auto& [key, value] : meta) {
      if (!marks::is_mark(key)) fields.push_back({joined(name, key), {}, value});
    }
  }

  void list(const std::string& name, const TaggedAddresses& addresses) {
    for (const auto& [tag, at] : addresses) fields.push_back({joined(name, tag), {}, shown(at)});
  }
};

}  // namespace

std::vector<FieldChange> pair_changes(const std::string& name, const Meta& before, const Meta& after,
                                      bool (*is_compared)(std::string_view key)) {
  std::vector<FieldChange> changes;
  for (const auto& [key, value] : after) {
    if (!is_compared(key)) continue;
    const auto held = before.find(key);
    if (held == before.end()) {
      changes.push_back({joined(name, key), {}, value});
    } else if (held->second != value) {
      changes.push_back({joined(name, key), held->second, value});
    }
  }
  for (const auto& [key, value] : before) {
    if (is_compared(key) && !after.contains(key)) changes.push_back({joined(name, key), value, {}});
  }
  return changes;
}

std::vector<FieldChange> service_field_changes(const Service& wanted, const Service& registered) {
  return FieldComparer{wanted, registered, false}.run();
}

std::vector<FieldChange> sidecar_field_changes(const Service& wanted, const Service& registered) {
  return FieldComparer{wanted, registered, true}.run();
}

std::vector<FieldChange> declared_fields(const Service& service) {
  FieldLister lister;
  if (service.node) {
    lister.list("node.name", service.node->name.str());
    lister.list("node.address", service.node->address);
    lister.list("node.meta", service.node->meta);
  }
  lister.list("", service);
  return std::move(lister.fields);
}

bool tags_are_overridable(const Service& wanted, const Service& registered) {
  return wanted.enable_tag_override && marks::same_declared_tags(wanted, registered);
}

}  // namespace consul_sync
