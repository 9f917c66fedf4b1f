#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/one_shot.h"
#include "sim/request.h"

namespace consul_sync::mocks {

struct Command {
  enum class Kind { plan, apply, purge };

  Kind kind{};
  Adoption adoption{};
  std::string purged_id{};  ///< If empty, `purge` removes all the owner's services.
};

/// One run of `plan`, `apply` or `purge`. Each call is judged as a process's is, and so is the result.
class CommandRun {
 public:
  CommandRun(Environment& environment, const Declarations& declarations, Command command, Secret token);

  [[nodiscard]] InvariantChecker& checker() { return checker_; }
  [[nodiscard]] bool is_finished() const { return finished_; }
  [[nodiscard]] TimePoint next_due() const { return request_.due(); }

  /// Makes up to this many calls. False if the command has to wait.
  bool move_on(int calls);

 private:
  Request::Completion run(Agent& agent);
  [[nodiscard]] Result<Planned> run_plan(Agent& agent) const;
  [[nodiscard]] Result<Applied> run_apply(Agent& agent) const;
  [[nodiscard]] Result<Applied> run_purge(Agent& agent) const;
  [[nodiscard]] PassOptions pass_options() const;

  void judge(const Applied& applied) const;
  void judge_prediction(const Applied& applied) const;

  Environment& environment_;
  Command command_;
  Declarations declarations_;  // As they were when the command started. `purge` wants nothing.
  std::vector<Workload> workloads_;
  Desired desired_;
  InvariantChecker checker_;
  Pacing pacing_;
  Request request_;
  TimePoint started_at_;
  std::uint64_t others_writes_at_start_;
  std::uint64_t ttl_updates_at_start_;
  std::optional<Plan> predicted_;
  bool finished_{};
};

}  // namespace consul_sync::mocks
