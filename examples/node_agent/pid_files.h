#pragma once

#include "node_agent.h"

namespace example {

/// Real processes, each with a file TASK.pid in the working directory. A task inherits a lock on its file, so
/// a later run of the node agent can tell that it still runs, even if process IDs have been used again.
class PidFiles final : public Processes {
 public:
  bool is_running(const Task& task) override;
  void start(const Task& task) override;
  void signal(const Task& task, int number) override;
};

}  // namespace example
