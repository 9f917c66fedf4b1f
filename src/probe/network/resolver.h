#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "base/interfaces.h"
#include "base/posix.h"

namespace consul_sync::probing {

/// At least one IP address, in the order in which to try them.
using Addresses = Result<std::vector<std::string>>;

/// Looks up host names without blocking. As on an agent, no answer is cached, so probes follow a failover.
///
/// A look-up cannot be cancelled. libcurl would start a thread with a full stack for each transfer, and a
/// name that hangs would add one at every probe. Here all probes of a name share one look-up, on a thread
/// with a small stack.
class Resolver {
 public:
  using LookUp = std::function<Addresses(const std::string& name)>;

  explicit Resolver(LookUp look_up);

  std::shared_future<Addresses> resolve(const std::string& name);

  /// Becomes readable when a look-up ends.
  [[nodiscard]] const Notifier& answered() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;  // No one waits for the threads, so they may outlive this object.
};

}  // namespace consul_sync::probing
