#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/engine.h"
#include "sim/request.h"
#include "sim/step.h"

namespace consul_sync::mocks {

/// One life of a program that embeds consul-sync, from its start to its end.
class Process {
 public:
  Process(Environment& environment, const Declarations& declarations, const step::Start& settings,
          Secret token);

  [[nodiscard]] const step::Start& settings() const { return settings_; }
  [[nodiscard]] InvariantChecker& checker() { return checker_; }
  [[nodiscard]] const InvariantChecker& checker() const { return checker_; }
  [[nodiscard]] bool is_alive() const { return !pacing_.crashed; }
  [[nodiscard]] TimePoint paused_until() const { return pacing_.paused_until; }
  [[nodiscard]] Registrar& registrar() { return engine_; }
  [[nodiscard]] const Registrar& registrar() const { return engine_; }

  void use_token(Secret token);
  void crash() { pacing_.crashed = true; }
  /// From here on the process has its own copy of the declarations, which it drops after this time.
  void stop(Duration in);
  void hold_removals(Duration duration);
  void stall_probes(Duration duration);
  void pause(Duration duration);
  void lag(Duration each, int calls);

  /// Moves every unfinished request on by one stage, or else takes new ones. False if there was nothing to
  /// do.
  bool work();
  /// When `work` will next have something to do, if nothing else happens before then.
  [[nodiscard]] TimePoint next_due() const;

  /// The requests that have been taken and not completed, oldest first.
  [[nodiscard]] std::size_t unfinished() const { return requests_.size(); }
  /// Performs up to `calls` calls of that request, or completes it. False if it has to wait.
  bool move_on(std::size_t index, int calls);
  /// False if no request is due.
  bool take_request();

 private:
  [[nodiscard]] bool is_running() const { return is_alive() && pacing_.paused_until <= environment_.now(); }
  [[nodiscard]] bool may_take_request() const { return settings_.concurrent || requests_.empty(); }
  void follow_list();
  Request::Code code_of(std::vector<Work> batch);
  void poll_watches();
  void probe_roles();
  [[nodiscard]] TimePoint probes_due() const;
  void drain();

  Environment& environment_;
  step::Start settings_;
  InvariantChecker checker_;
  Engine engine_;
  Pacing pacing_;
  std::vector<std::unique_ptr<Request>> requests_;
  TimePoint next_probes_at_{};
  TimePoint probes_stalled_until_{};

  std::optional<Declarations> declarations_at_stop_;
  TimePoint drains_at_{TimePoint::max()};
  TimePoint ends_at_{TimePoint::max()};

  // A `Syncer`'s two blocking queries, reduced to what they tell the engine.
  bool watches_work_{};
  std::uint64_t watched_index_{};
  TimePoint watched_at_{};
};

}  // namespace consul_sync::mocks
