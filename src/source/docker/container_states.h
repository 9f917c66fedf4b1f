#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/due_queue.h"
#include "config/container/services.h"
#include "source/docker/event_stream.h"
#include "source/source.h"

namespace consul_sync::docker {

struct ContainerRules {
  container::Settings services{};
  /// Keeps the services of a container that has exited with an error, until the container is removed.
  bool keep_failed{};
};

/// Decides which containers need inspecting, and what follows from each event and reply. It has no
/// connection and no clock. Each function adds its consequences to the update that it is given.
class ContainerStates {
 public:
  explicit ContainerStates(ContainerRules rules) : rules_(std::move(rules)) {}

  void on_event(const ContainerEvent& event, TimePoint now, source::SourceUpdate& update);
  void on_list(const std::vector<ListedContainer>& listed, TimePoint now);
  /// Makes every container due, because events may have been lost.
  void distrust_all(TimePoint now);

  [[nodiscard]] TimePoint next_inspection() const { return inspections_.next(); }
  /// Returns a container to inspect. Call one of the next three functions with the outcome.
  std::optional<std::string> take_due(TimePoint now);
  void on_inspected(const container::Container& container, const container::Container* network_holder,
                    TimePoint now, source::SourceUpdate& update);
  void on_not_found(const std::string& id, source::SourceUpdate& update);
  void on_inspection_failed(const std::string& id, const Error& error, TimePoint now,
                            source::SourceUpdate& update);

  /// Whether an inspection of every known container has at least been tried.
  [[nodiscard]] bool all_tried() const;

 private:
  struct State {
    source::UnitId unit{};  ///< It is empty unless the container is reported as a unit.
    std::string name{};
    bool was_tried{};
    std::optional<std::size_t> summary{};
    std::string started_at{};
    int stop_signal{};  ///< It is 0 until the container has been inspected.
    Duration stop_timeout{};
    TimePoint result_stored_by{TimePoint::min()};  ///< An earlier inspection may show the previous result.
    std::map<int, TimePoint> signals{};            ///< When it was last sent each signal, since it started.
    std::optional<source::Declaration> to_keep{};  ///< With `keep_failed`, what it last declared.

    /// Returns until when the container counts as stopping. That is in the past if it is not.
    [[nodiscard]] TimePoint stopping_until() const;
  };

  static void withdraw(State& state, const std::string& reason, source::SourceUpdate& update);
  void forget(const std::string& id, source::SourceUpdate& update);
  static void keep_as_failed(State& state, int exit_code, source::SourceUpdate& update);
  void declare(State& state, const container::Container& container,
               const container::Container* network_holder, source::SourceUpdate& update) const;

  ContainerRules rules_;
  std::map<std::string, State> states_;
  DueQueue<std::string> inspections_;
};

}  // namespace consul_sync::docker
