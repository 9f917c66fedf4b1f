// Reads `start NAME PORT`, `beat NAME` and `stop NAME` from standard input, and updates Consul.

#include <iostream>
#include <sstream>

#include <consul_sync/connect.h>
#include <consul_sync/syncer.h>

#include "node_agent.h"

namespace {

consul_sync::Result<> run_line(const std::string& line, example::NodeAgent& agent,
                               consul_sync::Syncer& syncer) {
  std::string verb;
  example::Task task;
  std::istringstream{line} >> verb >> task.name >> task.port;
  const auto confirmed = [&] { return syncer.wait_synced(task.name, std::chrono::seconds{30}); };

  if (verb == "start") return agent.start(task).and_then(confirmed);
  if (verb == "beat") return agent.heartbeat(task.name);
  if (verb != "stop")
    return consul_sync::fail(consul_sync::Error::Kind::invalid, "the commands are start, beat and stop");
  // A real agent would signal the task only now, when no new traffic is sent to it.
  agent.stop(task.name);
  return confirmed();
}

}  // namespace

int main() {
  const auto config = consul_sync::AgentConfig::from_env();
  if (!config) {
    std::cerr << config.error().message << '\n';
    return 1;
  }
  const auto print = [](const consul_sync::Event& event) { std::cout << event.message + '\n' << std::flush; };
  consul_sync::Syncer syncer{consul_sync::connect(*config),
                             {.owner = "example-node-agent", .on_event = print}};
  example::NodeAgent agent{syncer};

  auto result = agent.restore({});
  for (std::string line; result && std::getline(std::cin, line);) result = run_line(line, agent, syncer);
  if (!result) std::cerr << result.error().message << '\n';
  return result ? 0 : 1;
}
