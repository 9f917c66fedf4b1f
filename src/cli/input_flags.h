#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/container_flags.h"
#include "cli/flags.h"
#include "config/input/options.h"

namespace consul_sync::cli {

/// The INPUT operands, and the flags that say how they are read.
struct InputFlags {
  std::vector<std::string> inputs{};
  bool allow_empty{};
  EngineFlags engine{};
  input::Options given{};  ///< Without the owner and the environment.

  /// The operands and every flag but `--allow-empty` and those for containers.
  void declare(Flags& flags);
  /// Only the operands and the flags that do not depend on the node: those for variables, and `--hash-ids`.
  void declare_reading(Flags& flags);
  /// Only `--address`, `--node-config` and `--attr`.
  void declare_node(Flags& flags);
  void declare_allow_empty(Flags& flags);
  /// `--catalog`, and the flags for containers.
  void declare_sources_and_target(Flags& flags);

  [[nodiscard]] bool has_input() const { return !inputs.empty() || engine.is_given(); }

  /// Fails on a mistake in the flags or the owner. Without an owner, each file has its default.
  [[nodiscard]] Result<input::Options> options(const std::optional<Owner>& owner) const;

  /// Fails unless there is an input, and either an owner or an input that has a default owner.
  [[nodiscard]] Result<> require_inputs_and(const std::optional<Owner>& owner) const;
};

/// The error for inputs that need `--owner`. `subject` includes the verb, as in `standard input has`.
[[nodiscard]] tl::unexpected<Error> no_default_owner(std::string_view subject);

}  // namespace consul_sync::cli
