#pragma once

#include <set>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/process.h"

namespace consul_sync::probing {

/// The scripts that have been started in someone else's program. That program has its own children and its
/// own use for SIGCHLD, so each script is asked for by its process ID, at short intervals.
class OwnChildren {
 public:
  /// `log` is told, once, if the program takes the exit statuses itself.
  explicit OwnChildren(Log log) : log_(std::move(log)) {}
  OwnChildren(const OwnChildren&) = delete;
  OwnChildren& operator=(const OwnChildren&) = delete;
  /// Waits a moment for the scripts that have just been killed, so that they do not stay as zombies.
  ~OwnChildren();

  void add(pid_t pid) { running_.insert(pid); }
  /// When to call `reap` next.
  [[nodiscard]] Wakeup wakeup() const;
  /// Collects those that have ended. It never blocks.
  std::vector<ProcessChange> reap();

 private:
  Log log_;
  std::set<pid_t> running_;
};

}  // namespace consul_sync::probing
