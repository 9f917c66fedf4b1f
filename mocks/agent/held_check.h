#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "consul_sync/workload.h"

namespace consul_sync::mocks {

struct ProbeResults {
  Health otherwise{};
  std::map<std::string, Health> by_target{};

  [[nodiscard]] Health at(const std::string& target) const {
    const auto found = by_target.find(target);
    return found == by_target.end() ? otherwise : found->second;
  }
};

/// What the probe looks at: a URL, a `host:port`, a command, or the service that an alias mirrors.
std::string target_of(const Probe& probe);

/// A check on the agent, with its runners. A runner is the timer or probe that updates the check's status.
class HeldCheck {
 public:
  CheckState state;
  // The service's name and tags are those that it had when the check was last registered.
  std::string service_name;
  Tags service_tags;
  Secret token;
  Duration interval{};
  Duration timeout{};

  /// Replaces the runner of the same type. A runner of another type keeps running, as it does in Consul.
  /// A probe first runs after its interval, or after `first_probe_within` if that is shorter.
  void start(const Check& definition, TimePoint now, Duration first_probe_within);

  /// Records a result from a runner or from the application.
  void update(Health health, std::string output, TimePoint now);
  /// Returns false if no TTL is running.
  bool report(Health health, std::string output, TimePoint now);

  /// When a runner will next change something.
  [[nodiscard]] TimePoint next_run(TimePoint now, const ProbeResults& results) const;
  void run(TimePoint now, const ProbeResults& results);

  /// After this moment the agent's next sweep removes the check's service.
  [[nodiscard]] std::optional<TimePoint> reapable_after() const;
  [[nodiscard]] bool can_reap() const { return reap_after_ > Duration::zero(); }
  [[nodiscard]] const std::string* aliased_service() const;
  /// Whether the latest runner has this definition, and is the only one that its token started.
  [[nodiscard]] bool runs_only(const Check& definition) const;

  /// Keeps only what survives when the agent restarts with its data.
  void reload(TimePoint now);

 private:
  struct Runner {
    std::string_view type;
    std::string target;
    Duration period{};
    TimePoint started;
    Secret token;
    int successes_needed{};
    int failures_needed{};
    int output_limit{};
    int streak{};  // Results in a row that differ from the check's status.
    bool has_run{};
  };
  struct Report {
    Health health{};
    std::string output;
    TimePoint expires;
  };

  [[nodiscard]] TimePoint next_run(const Runner& runner, TimePoint now, const ProbeResults& results) const;
  void probe(Runner& runner, Health found, TimePoint now);

  std::vector<Runner> runners_;  // The latest is last.
  std::optional<Report> last_report_;
  Duration reap_after_{};
  std::optional<TimePoint> critical_since_;

  friend class LocalState;
  TimePoint alarm_{TimePoint::max()};
};

}  // namespace consul_sync::mocks
