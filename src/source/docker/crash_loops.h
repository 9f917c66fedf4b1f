#pragma once

#include <map>
#include <optional>
#include <string>

#include "config/container/container.h"

namespace consul_sync::docker {

/// Finds the containers that keep ending and being restarted. Such a container answers for moments, and
/// would fail the requests that are under way each time that it ends.
class CrashLoops {
 public:
  struct Loop {
    std::string description;  ///< It names the container, and is safe to print.
    TimePoint over_at;        ///< The loop is over if the container is still running then.
  };

  void on_exit(const std::string& id, std::optional<int> exit_code, TimePoint now);
  /// Takes a container that is running or about to be restarted.
  std::optional<Loop> judge(const container::Container& container, TimePoint now);
  /// Podman shows a container as stopped between two runs, so its last run is remembered for a while.
  void forget_old_runs(TimePoint now);
  /// The container is not running, whether or not its end was reported.
  void on_stopped(const std::string& id, TimePoint now);

 private:
  struct Runs {
    std::string started_at{};
    std::optional<TimePoint> running_since{};
    TimePoint ended{};
    Duration last_length{};  ///< It is zero if that is not known.
    std::optional<int> last_exit_code{};
  };

  std::map<std::string, Runs> runs_;
};

}  // namespace consul_sync::docker
