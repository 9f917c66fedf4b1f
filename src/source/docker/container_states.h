#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/due_queue.h"
#include "config/container/services.h"
#include "plan/observed.h"
#include "source/docker/crash_loops.h"
#include "source/docker/event_stream.h"
#include "source/docker/name_claims.h"
#include "source/source.h"

namespace consul_sync::docker {

struct ContainerRules {
  container::Settings services{};
  /// Keeps the services of a container that has exited with an error, until the container is removed.
  bool keep_failed{};
  /// With `keep_failed`, also keeps those that an earlier process left for such a container.
  bool keep_failed_earlier{};

  Owner owner{};
  /// Reads the agent. It is called only for a container that is refused or has failed.
  std::function<Result<Observed>()> read_agent{[] { return Observed{}; }};
};

/// Decides which containers need inspecting, and what follows from each event and reply. It has no
/// connection and no clock. Each function adds its consequences to the update that it is given.
class ContainerStates {
 public:
  explicit ContainerStates(ContainerRules rules) : rules_(std::move(rules)) {}

  void on_event(const ContainerEvent& event, TimePoint now, source::SourceUpdate& update);
  void on_list(const std::vector<ListedContainer>& listed, TimePoint now);
  /// Makes every container due, because events may have been lost.
  void distrust_all();
  /// The engine may still be starting until then, so a container that it does not know may yet be running.
  void distrust_absence_until(TimePoint time) { trust_absence_from_ = time; }

  [[nodiscard]] TimePoint next_inspection() const { return inspections_.next(); }
  /// Returns a container to inspect. Call one of the next three functions with the outcome.
  std::optional<std::string> take_due(TimePoint now);
  void on_inspected(container::Container container, const container::Container* network_holder, TimePoint now,
                    source::SourceUpdate& update);
  void on_not_found(const std::string& id, TimePoint now, source::SourceUpdate& update);
  /// An error of the kind `invalid` is the container's own, such as its size.
  void on_inspection_failed(const std::string& id, const Error& error, TimePoint now,
                            source::SourceUpdate& update);

  /// Whether an inspection of every known container has at least been tried.
  [[nodiscard]] bool all_tried() const;

 private:
  struct State {
    enum class Progress { untried, postponed, tried };

    source::UnitId unit{};  ///< It is empty unless the container is reported as a unit.
    std::string name{};
    Progress progress{};
    std::optional<std::size_t> summary{};
    std::string network_holder{};  ///< The ID of the container whose network it uses.

    // About its present run.
    std::string started_at{};
    bool start_was_seen{};
    bool is_in_crash_loop{};
    int stop_signal{};  ///< It is 0 until the container has been inspected.
    Duration stop_timeout{};
    std::map<int, TimePoint> signals{};  ///< When it was last sent each signal.
    /// In Docker's events, a label named `signal` replaces the signal's number. Any signal may then be a
    /// stop.
    bool hides_signals{};
    /// Whether its services are registered, and so stay if it is refused. Unset until that is known.
    std::optional<bool> has_registered_services{};

    TimePoint result_stored_by{TimePoint::min()};  ///< An earlier inspection may show the previous result.
    std::optional<TimePoint> use_result_until{};   ///< Set once its HEALTHCHECK's result has been in use.
    bool served_without_healthcheck{};  ///< Its services were declared while its HEALTHCHECK was stale.
    std::optional<source::Declaration> to_keep{};  ///< With `keep_failed`, what it last declared.
    Workload mesh{};                               ///< Its ports on the routing mesh, while it serves them.
    int looks_for_mesh{};

    /// Returns until when the container counts as stopping. That is in the past if it is not.
    [[nodiscard]] TimePoint stopping_until() const;
  };

  void on_signal(State& state, const ContainerEvent& event, TimePoint now, source::SourceUpdate& update);
  void on_running(State& state, container::Container& container, const container::Container* network_holder,
                  TimePoint now, source::SourceUpdate& update);
  void on_stopped(State& state, const container::Container& container, TimePoint now,
                  source::SourceUpdate& update);
  void inspect_members_of(const std::string& holder);
  void follow_healthcheck(State& state, container::Container& container, TimePoint now);
  void report_crash_loop(State& state, const container::Container& container, const CrashLoops::Loop& loop,
                         source::SourceUpdate& update);
  /// Returns false if the answer must wait until the other containers have been inspected.
  bool refuse_shared_names(State& state, const container::Container& container,
                           container::ContainerServices& made, TimePoint now);
  void declare(State& state, const container::Container& container, container::ContainerServices made,
               TimePoint now, source::SourceUpdate& update);
  void set_mesh(State& state, Workload mesh, const std::string& reason, source::SourceUpdate& update);
  static void withdraw_own(State& state, const std::string& reason, source::SourceUpdate& update);
  void withdraw(State& state, const std::string& reason, source::SourceUpdate& update);
  void forget(const std::string& id, const std::string& reason, TimePoint now, source::SourceUpdate& update);

  ContainerRules rules_;
  std::map<std::string, State> states_;
  DueQueue<std::string> inspections_;
  CrashLoops crash_loops_;
  NameClaims name_claims_;
  TimePoint trust_absence_from_{TimePoint::min()};
};

}  // namespace consul_sync::docker
