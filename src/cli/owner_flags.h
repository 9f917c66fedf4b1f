#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "plan/ownership.h"

namespace consul_sync::cli {

/// The flags that say whose services a command may change.
class OwnerFlags {
 public:
  /// Declares `--owner`.
  void declare(Flags& flags);
  /// Declares `--owner`, `--adopt` and `--adopt-from`.
  void declare_with_adoption(Flags& flags);

  /// The value of `--owner`. It ignores the environment.
  [[nodiscard]] std::optional<Owner> typed() const { return owner_; }
  /// The value of `--owner`, or else of `CONSUL_SYNC_OWNER`.
  [[nodiscard]] std::optional<Owner> given() const;

  /// Fails if the owner is only the name of a systemd unit, from the environment. That is the packaged units'
  /// default, so every host has the same one.
  [[nodiscard]] Result<> check_fit_for_catalog() const;

  /// Has the effect of `--adopt-from` for each.
  void adopt_from(const std::vector<Owner>& former);
  [[nodiscard]] Ownership ownership(Owner owner) const;

 private:
  std::optional<std::string> owner_;
  bool adopt_{};
  std::vector<std::string> adopt_from_;
};

/// The error for `--catalog` with no owner. `default_owner` is what the input would have on an agent.
[[nodiscard]] tl::unexpected<Error> catalog_needs_owner(const Owner& default_owner);

}  // namespace consul_sync::cli
