#include "node_agent.h"

#include <csignal>
#include <tuple>
#include <utility>

namespace example {

using namespace std::chrono_literals;
using consul_sync::Event;

NodeAgent::NodeAgent(consul_sync::Registrar& registrar, Processes& processes,
                     const consul_sync::jobspec::Placement& placement)
    : registrar_(registrar), processes_(processes), workload_(placement.workload.id) {
  for (const auto& task : placement.tasks) {
    if (task.keeps_running) tasks_.push_back({task});
  }
}

void NodeAgent::handle(const Event& event, TimePoint now) {
  for (auto& each : tasks_) {
    // A service of the whole group names no task, and its check restarts them all.
    if (event.kind == Event::Kind::restart_requested && (event.task.empty() || event.task == each.task.name))
      each.signal_at = now;
    if (event.kind == Event::Kind::drained) each.signal_at = now + each.task.shutdown_delay;
  }
}

void NodeAgent::stop(TimePoint now) {
  if (std::exchange(is_stopping_, true)) return;
  std::ignore = registrar_.begin_drain(workload_);
  // If Consul is away, no `drained` event comes.
  for (auto& each : tasks_) each.signal_at = now + 30s;
}

bool NodeAgent::advance(TimePoint now) {
  bool any_is_running = false;
  for (auto& each : tasks_) {
    if (processes_.is_running(each.task)) {
      any_is_running = true;
      if (now >= each.signal_at) {
        processes_.signal(each.task, each.task.kill_signal);
        each.signal_at = TimePoint::max();
        each.kill_at = now + each.task.kill_timeout;
      }
      if (now >= each.kill_at) processes_.signal(each.task, SIGKILL);
    } else if (!is_stopping_ && now >= each.start_at) {
      processes_.start(each.task);
      std::ignore = registrar_.restarted(workload_, each.task.name);
      each = {.task = each.task, .start_at = now + 1s};
    }
  }
  return !is_stopping_ || any_is_running;
}

}  // namespace example
