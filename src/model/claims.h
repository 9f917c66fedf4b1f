#pragma once

#include <compare>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/registration.h"

// The rule on ID clashes: an ID that a user chose may have only one holder. Case is ignored, because the
// catalog ignores it. Hashed IDs include the workload's ID, so they cannot clash unless that does.

namespace consul_sync {

/// An ID that only one holder may declare.
struct Claim {
  enum class Kind { workload, service, check };
  struct Key {
    Kind kind{};
    std::string id;  ///< In lowercase, for a service or a check.
    friend std::strong_ordering operator<=>(const Key&, const Key&) = default;
  };

  Key key;
  std::string origin;  ///< Where it is declared, if that is known.
};

/// The IDs that workloads hold, for a caller that accepts one workload at a time.
class Claims {
 public:
  /// Fails if another workload holds one of the registration's IDs.
  [[nodiscard]] Result<> check(const Registration& registration) const;
  /// The registration must stay in place until it is removed.
  void add(const Registration& registration);
  void remove(const Registration& registration);

 private:
  // The key is a hash of the ID, to save memory. Hashes can collide, so `check` looks at each holder.
  std::unordered_multimap<std::size_t, const Registration*> holders_;
};

// The rest is for a caller that accepts several groups of workloads at once, such as files that were saved
// together. Such groups may swap IDs, which one workload at a time cannot.

/// Returns what the workloads claim, sorted by key.
std::vector<Claim> claims_of(const std::vector<Workload>& workloads);

/// Each holder's claims, as `claims_of` returned them, by the name that messages use for the holder.
using ClaimsByHolder = std::map<std::string, std::span<const Claim>>;

/// Returns the holders that cannot exchange what they hold for what they want, each with the reason. When two
/// want one ID, the one that already holds it wins, and otherwise the first by name.
std::map<std::string, Error> find_clashes(const ClaimsByHolder& held, const ClaimsByHolder& wanted);

/// Returns the holders that must release an ID, because it is granted to another.
std::vector<std::string> find_displaced(const ClaimsByHolder& held, const ClaimsByHolder& granted);

}  // namespace consul_sync
