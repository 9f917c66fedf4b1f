#include "node_agent.h"

namespace example {

using namespace std::chrono_literals;
using consul_sync::Result;

Result<> NodeAgent::restore(const std::vector<Task>& running) {
  for (const auto& task : running) {
    if (auto started = start(task); !started) return started;
  }
  registrar_.restored();
  return {};
}

Result<> NodeAgent::start(const Task& task) {
  const consul_sync::Check alive{
      .name = "alive", .probe = consul_sync::TtlProbe{30s}, .restart = {.limit = 2, .grace = 1min}};
  return registrar_.set(
      {.id = task.name, .services = {{.name = task.name, .port = task.port, .checks = {alive}}}});
}

void NodeAgent::stop(const std::string& name) { registrar_.remove(name); }

Result<> NodeAgent::heartbeat(const std::string& name) {
  return registrar_.update_ttl(name, "alive", consul_sync::Health::passing, "the task is alive");
}

}  // namespace example
