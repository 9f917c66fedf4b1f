#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/interface.h"
#include "base/posix.h"
#include "source/declaration.h"

namespace consul_sync::source {

/// A unit is one thing that declares workloads and can fail alone: a file, a container or a command.
/// Its ID is the name that messages use for it, such as a path, and is unique among all sources.
using UnitId = std::string;

/// A unit's new state. With an error and no declaration, the unit keeps its last good workloads.
struct UnitChange {
  std::optional<Declaration> declaration{};
  std::optional<Error> error{};
  std::string
      cause{};  ///< The rest of a sentence that says what the unit did, such as `started`, if that is known.
};

struct SourceUpdate {
  // What has happened since the last update.
  std::map<UnitId, UnitChange> changed{};
  std::vector<UnitId> gone{};
  /// Units that can take no more traffic, so that nothing may delay the removal of their services. Each has
  /// the rest of a sentence that says why, such as `is paused`.
  std::map<UnitId, std::string> stopped{};
  std::vector<std::string> warnings{};
  /// Someone is editing the units, so a service that one has dropped may be about to appear in another.
  bool being_edited{};

  // How things stand now.
  /// Units that have disappeared and may come back. They keep their workloads, but others may take their IDs.
  std::set<UnitId> missing{};
  /// Failures that belong to no unit, such as a directory that cannot be listed, by the name of what failed.
  std::map<std::string, Error> problems{};
  /// Every unit that exists has been reported, in this update or an earlier one.
  bool complete{};
  /// A unit may have been read while it was half written, so it may declare more than it seems to.
  bool may_be_partial{};
};

/// Somewhere that workloads come from. A source only reports its units; `SourceSet` decides what follows.
class Source : public Interface {
 public:
  /// When `poll` should next be called. Calling it at other times is cheap.
  [[nodiscard]] virtual Wakeup wakeup() const = 0;

  /// Returns what has changed, or nothing if there was no reason to look. The first call reports every unit.
  /// A daemon wraps a source whose `poll` can block in a `BackgroundSource`.
  virtual std::optional<SourceUpdate> poll(TimePoint now) = 0;

  /// Makes the next `poll` read every unit again.
  virtual void reload() = 0;
};

using Sources = std::vector<std::unique_ptr<Source>>;

}  // namespace consul_sync::source
