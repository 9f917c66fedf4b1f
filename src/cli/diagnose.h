#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/declared.h"
#include "plan/observed.h"

namespace consul_sync::cli {

/// One answer to "why is this service not getting traffic?".
struct Cause {
  enum class Kind {
    filtered,
    not_registered,
    conflict,
    evicting,
    maintenance,
    node_maintenance,
    lease_lapsed,
    check_failing,
    node_check_failing,
    not_in_catalog,
    catalog_behind,
    catalog_unreadable,
  };

  Kind kind{};
  std::string message{};  ///< Printable, with what to do.
  std::string output{};   ///< A check's, as the agent has it.
};

struct Finding {
  /// `unconfirmed` is passing on the agent, while the catalog, which decides, cannot be read.
  enum class Verdict { serving, unconfirmed, not_serving };

  Owner owner{};
  Service service{};  ///< As registered, or else as declared. If it is filtered, only the name is known.
  std::optional<Health> health{};  ///< The worst of its checks and its node's. Unset unless it is registered.
  std::vector<Cause> causes{};
  std::vector<std::string> remarks{};  ///< Worth knowing, though they keep no traffic away.
  bool awaited{};  ///< Whether `--wait` is for this one. A sidecar's proxy may start only afterwards.

  [[nodiscard]] Verdict verdict() const;
};

/// In order of owner, name and ID.
using Findings = std::vector<Finding>;

/// Which services to look at: those declared, and the owner's or, without one, all of consul-sync's.
struct Question {
  const Declared* declared{};
  std::optional<Owner> owner{};
  bool compare_fields{};  ///< Remark on where a service differs from its declaration.
};

/// Pure, as planning is.
Findings diagnose(const Question& question, const Observed& agent, const Result<Observed>& catalog);

std::string_view to_word(Cause::Kind kind);
std::string_view to_word(Finding::Verdict verdict);

}  // namespace consul_sync::cli
