// Usage: node-agent JOB ADDRESS STATE_FOLDER
//
// Runs the tasks of a job's first group, and keeps their services registered at this host's ADDRESS. SIGTERM
// drains and stops them. If the program is killed, the tasks go on, and its next run takes them over.

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

#include <consul_sync/connect.h>
#include <consul_sync/jobspec.h>
#include <consul_sync/names.h>
#include <consul_sync/syncer.h>
#include <poll.h>

#include "node_agent.h"
#include "pid_files.h"

namespace {

using namespace std::chrono_literals;
using consul_sync::Result;
namespace jobspec = consul_sync::jobspec;

volatile std::sig_atomic_t is_asked_to_stop = 0;

/// Tasks that still run listen on the ports that they were given, so those are kept in a file.
Result<jobspec::Placement> place(const jobspec::Job& job, const std::string& address) {
  jobspec::Allocation allocation{.id = "alloc-1", .host_address = address, .pick_free_ports = true};
  std::ifstream saved{"ports"};
  for (std::string label; saved >> label;) saved >> allocation.ports[label];
  auto placement = job.place(job.groups().at(0).name, allocation);
  if (!placement) return placement;
  if (!placement->ruled_out.empty())
    return consul_sync::fail(consul_sync::Error::Kind::invalid, placement->ruled_out);
  std::ofstream saving{"ports"};
  for (const auto& [label, number] : placement->ports) saving << label << ' ' << number << '\n';
  return placement;
}

Result<> supervise(const jobspec::Placement& placement, const consul_sync::AgentConfig& config) {
  consul_sync::Syncer syncer{
      consul_sync::connect(config),
      {.owner = "example-node-agent", .lease = 30s, .run_scripts = true, .queue_events = true}};
  if (auto set = syncer.set(placement.workload, placement.script_environment); !set) return set;
  syncer.restored();

  example::PidFiles processes;
  example::NodeAgent agent{syncer, processes, placement};
  const auto now = std::chrono::steady_clock::now;
  while (agent.advance(now())) {
    pollfd events{.fd = syncer.event_descriptor(), .events = POLLIN, .revents = 0};
    poll(&events, 1, 100);
    if (is_asked_to_stop != 0) agent.stop(now());
    for (const auto& event : syncer.take_events()) {
      std::cout << name_of(event.kind) << ": " << event.message << '\n' << std::flush;
      agent.handle(event, now());
    }
  }
  // Tasks that had already ended do not keep the loop waiting for the drain.
  return syncer.wait_synced(placement.workload.id, 5s);
}

Result<> run(const std::filesystem::path& job_file, const std::string& address,
             const std::filesystem::path& state_folder) {
  const auto config = consul_sync::AgentConfig::from_env();
  if (!config) return consul_sync::fail(config.error());
  const auto job = jobspec::Job::load(job_file);
  if (!job) return consul_sync::fail(job.error());
  std::filesystem::create_directories(state_folder);
  std::filesystem::current_path(state_folder);
  const auto placement = place(*job, address);
  if (!placement) return consul_sync::fail(placement.error());
  return supervise(*placement, *config);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: node-agent JOB ADDRESS STATE_FOLDER\n";
    return 2;
  }
  for (const int number : {SIGTERM, SIGINT}) std::signal(number, [](int) { is_asked_to_stop = 1; });
  const auto result = run(argv[1], argv[2], argv[3]);
  if (!result) std::cerr << result.error().message << '\n';
  return result ? 0 : 1;
}
