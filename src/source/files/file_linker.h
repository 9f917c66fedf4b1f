#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/input/input.h"

namespace consul_sync::source {

/// Applies `input::link` to files that change one at a time: a check in one file may belong to a service in
/// another. That needs a copy of what every file last declared. Most users have no such reference, so the
/// copies are kept only after the first one is seen.
class FileLinker {
 public:
  explicit FileLinker(Owner owner) : owner_(std::move(owner)) {}

  /// Records what a file has declared. `cannot_reread` makes the linker keep a copy in any case.
  void remember(const std::string& path, const input::Loaded& loaded, bool cannot_reread);
  void forget(const std::string& path) { files_.erase(path); }
  /// Whether the linker needs a copy of this file and has none.
  [[nodiscard]] bool needs(const std::string& path) const { return active_ && !files_.contains(path); }

  struct Linked {
    input::Loaded loaded;
    std::optional<Error> error{};  ///< A reference that leads nowhere. The workloads are still usable.
  };

  /// Returns the files that were just loaded, and any other whose links have changed, with links applied.
  std::map<std::string, Linked> link(std::map<std::string, input::Loaded> just_loaded);

 private:
  /// What `input::link` said about one file.
  struct Outcome {
    std::optional<std::vector<Workload>> workloads{};
    std::optional<Error> error{};
    bool operator==(const Outcome&) const = default;
  };
  struct File {
    input::Loaded loaded;
    Outcome outcome{};
  };

  Owner owner_;
  bool active_{};
  std::map<std::string, File> files_;
};

}  // namespace consul_sync::source
