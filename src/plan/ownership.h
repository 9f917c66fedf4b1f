#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "consul_sync/registrar.h"

namespace consul_sync {

/// Decides which registered services and checks we may touch.
struct Ownership {
  Owner owner;
  bool adopt{};
  std::vector<Owner> adopt_from{};
  bool adopt_matching{};
  bool keep_maintenance{};
  std::function<Removal(const Service&)> removal_of{};  ///< `SyncOptions` explains the fields up to here.
  std::set<std::string> reserved_sources{};             ///< See `Registrar::reserve_sources`.
  /// Services that an operator has named for removal. They count as ours, whoever registered them.
  std::set<ServiceId> named{};
  /// Our own instance mark and those that our first list showed. It is empty if we have no instance mark.
  std::set<std::string, std::less<>> known_instances{};
  /// When this process started, if its instance mark says so.
  std::optional<std::chrono::microseconds> started_at{};

  /// Whether the service carries our owner or a former owner that we take over from, or was named.
  [[nodiscard]] bool owns(const Service& registered) const;

  /// A node is ours only if we, or such a former owner, created it. No node is adopted otherwise.
  [[nodiscard]] bool owns(const ExternalNode& node) const;

  /// Whether the declared service may take the registered one's ID.
  [[nodiscard]] bool may_overwrite(const Service& registered, const Service& declared) const;
  /// Whether a new service at this one's endpoint may take its health and maintenance mode.
  [[nodiscard]] bool may_succeed(const Service& registered) const;

  /// When to remove this service of ours, which nothing declares.
  [[nodiscard]] Removal removal(const Service& registered) const;

  /// Whether a process that started after us has registered the service. That process is our replacement.
  [[nodiscard]] bool is_of_later_instance(const Service& registered) const;

  /// Whether we may replace or remove this check, which is on a service that we may overwrite.
  [[nodiscard]] bool owns(const CheckState& check, const Service& registered) const;
};

/// Whether the service carries this owner's mark or, if none is given, any owner's.
bool is_held_by(const Service& registered, const std::optional<Owner>& owner);

}  // namespace consul_sync
