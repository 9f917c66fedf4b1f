#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sim/command_run.h"
#include "sim/process.h"

namespace consul_sync::mocks {

/// One owner of services: its declarations, its token, and the processes that act for it. The declarations
/// outlive a crash, as a node's tasks outlive the program that registers them.
class SimulatedOwner {
 public:
  SimulatedOwner(std::string name, Environment& environment);

  [[nodiscard]] const Declarations& declarations() const { return declarations_; }
  /// Null while no process is alive.
  [[nodiscard]] Process* process() const {
    return process_ && process_->is_alive() ? process_.get() : nullptr;
  }
  [[nodiscard]] bool is_restored() const { return process() != nullptr && restored_; }
  [[nodiscard]] bool is_retired() const { return retired_; }

  /// Replaces the process by one that has been told nothing.
  void start(const step::Start& settings);
  /// Ends the process and the commands. The services stay on the agent, for another owner to adopt.
  void retire();
  /// Lets the process go on alone, and drain after this time.
  void stop(Duration in);
  void restore(const std::string& workload);
  /// Restores the remaining workloads, and tells the process that there are no more.
  void restored();
  /// Makes convergence possible: a process runs and knows every workload, and no token in use is deleted.
  void recover();

  void declare(const std::string& workload, const std::vector<ServiceSpec>& services);
  void remove(const std::string& workload, bool now);
  void drain(const std::string& workload, bool on);
  void rotate_token(bool revoke_old);

  /// Starts a one-shot command beside the process, and lets it make up to `calls` calls.
  void run_command(const Command& command, int calls);
  void operator_ended_maintenance(const ServiceId& id);

  /// Moves one request on by one stage. The process's unfinished requests are counted first, then the
  /// commands, and then the processes that are stopping. With an index past them all, the process takes a new
  /// request.
  void tick(std::size_t index, int calls);
  /// Does some of what is due. False if nothing is.
  bool work();
  [[nodiscard]] TimePoint next_due() const;
  /// Throws `Violation` if a process has missed a deadline.
  void expect_on_time() const;

 private:
  void tell(const std::string& workload, const std::vector<ServiceSpec>& services, bool should_accept);
  void create_tokens(const std::vector<ServiceSpec>& services);
  void replace_deleted_tokens();
  void forget_finished_commands();

  Environment& environment_;
  Declarations declarations_;
  int token_generation_{};
  Secret token_;
  std::unique_ptr<Process> process_;  // Kept after a crash, which may come in the middle of its request.
  std::vector<std::unique_ptr<Process>> stopping_;
  step::Start settings_;  // Those of the latest process.
  bool restored_{};
  bool retired_{};
  std::set<std::string> refused_;  // The workloads that this process has refused.
  std::vector<std::unique_ptr<CommandRun>> commands_;
};

}  // namespace consul_sync::mocks
