#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "consul_sync/workload.h"

namespace consul_sync {

/// One field that differs. Its name and values are users' text, not yet made printable.
struct FieldChange {
  /// Code that must tell changes apart uses the kind. The name is only for output.
  enum class Kind {
    value,            ///< A field of the service or of its sidecar has another value.
    checks,           ///< The service or its sidecar lacks a check, or has one too many.
    missing_sidecar,  ///< The sidecar is not registered.
    unlisted,         ///< A check's setting that may have changed. The agent does not list its old value.
  };
  using Value = std::variant<std::monostate, bool, std::int64_t, std::string, std::vector<std::string>>;

  std::string field;  ///< `port`, `meta.version`, `checks`, `sidecar.tags`
  Value before;       ///< `monostate` where it is absent.
  Value after;
  Kind kind{};
  bool operator==(const FieldChange&) const = default;
};

/// Compares two maps of strings. Each change's field is `name`, a dot and the key.
std::vector<FieldChange> pair_changes(const std::string& name, const Meta& before, const Meta& after,
                                      bool (*is_compared)(std::string_view key));

/// Compares the name, and each field of the field table, of a declared service and the one that the agent
/// lists. It allows for what the agent adds.
std::vector<FieldChange> service_field_changes(const Service& wanted, const Service& registered);

/// The same for a sidecar. The fields' names start with `sidecar.`.
std::vector<FieldChange> sidecar_field_changes(const Service& wanted, const Service& registered);

/// The fields of the field table that a new service sets, without our marks. They have no value before.
std::vector<FieldChange> declared_fields(const Service& service);

/// Whether another tool may set the tags. That is so with tag override, while the declared tags are the ones
/// that we last wrote.
bool tags_are_overridable(const Service& wanted, const Service& registered);

}  // namespace consul_sync
