#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "plan/ownership.h"

namespace consul_sync::cli {

class OwnerFlags {
 public:
  /// `--owner`.
  void declare(Flags& flags);
  /// `--owner`, `--adopt` and `--adopt-from`.
  void declare_with_adoption(Flags& flags);

  [[nodiscard]] std::optional<Owner> typed() const { return owner_; }
  /// `--owner`, or else `CONSUL_SYNC_OWNER`.
  [[nodiscard]] std::optional<Owner> given() const;

  [[nodiscard]] Ownership ownership(Owner owner) const;

 private:
  std::optional<std::string> owner_;
  bool adopt_{};
  std::vector<std::string> adopt_from_;
};

}  // namespace consul_sync::cli
