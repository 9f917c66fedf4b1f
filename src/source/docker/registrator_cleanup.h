#pragma once

#include <memory>
#include <set>
#include <string>
#include <thread>

#include "base/log.h"
#include "consul_sync/agent.h"
#include "source/docker/engine_address.h"
#include "source/docker/registrator_leftovers.h"

namespace consul_sync::docker {

/// Follows the services that registrator left for this host, on a thread of its own. It reports those whose
/// names change, and can remove the others.
class RegistratorCleanup {
 public:
  enum class Mode { report, remove };

  /// `host_name` is this process's. The engine's host name is looked for too.
  RegistratorCleanup(std::unique_ptr<Agent> agent, EngineAddress engine, Owner owner, std::string host_name,
                     Mode mode, Log log);
  RegistratorCleanup(const RegistratorCleanup&) = delete;
  RegistratorCleanup& operator=(const RegistratorCleanup&) = delete;

 private:
  void run(const std::stop_token& stop);
  Result<CleanupStep> take_step();
  Result<> read_engine();
  void warn_once(const std::string& message);

  std::unique_ptr<Agent> agent_;
  EngineAddress engine_;
  CleanupScope scope_;
  Mode mode_;
  Log log_;
  std::set<std::string> warned_;
  std::jthread thread_;
};

}  // namespace consul_sync::docker
