#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "config/jobspec/runtime.h"
#include "consul_sync/jobspec.h"

namespace consul_sync::jobspec {

struct BoundPort {
  std::optional<int> host{};  ///< Unset for a dynamic port that has no number.
  int to{};
  std::string address{};             ///< The host's address in the port's network. Empty if it is not known.
  Boxed<hcl::Diagnostic> problem{};  ///< About that address. It is reported if the address is used.
  bool is_for_sidecar{};  ///< Whether it is a Connect sidecar's port, or the one that a sidecar forwards to.
};

/// The ports of a group or of a task, and the variables that Nomad sets for it.
struct Bindings {
  std::map<std::string, BoundPort, std::less<>> ports{};
  Builtins builtins{};

  /// Adds the port and its variables.
  void bind(const std::string& label, const BoundPort& port, const Node& node);
};

struct Endpoint {
  std::string address{};  ///< Empty means the node's address.
  int port{};
};

/// Where the services of a group, or of one of its tasks, run.
struct Site {
  const JobSpec& job;
  const GroupSpec& group;
  const Allocation& allocation;
  const Bindings& of_group;
  Runtime runtime;
  const TaskSpec* task{};
  const Bindings* of_task{};

  /// Resolves the address and port of a service or check. `port` is a label, a number or empty.
  [[nodiscard]] Endpoint endpoint(const std::string& address, AddressMode mode, const Text& port) const;
  /// Returns the `host:port` at which a check of the service probes. It is where the service's clients
  /// connect: the endpoint's address, or else the node's, or loopback for the sidecar of a Connect service.
  [[nodiscard]] std::string probe_target(const ServiceSpec& service, const std::string& address,
                                         AddressMode mode, const Text& port) const;
  [[nodiscard]] int host_port(const Text& port) const;
  /// Returns the port's number inside the allocation.
  [[nodiscard]] int inner_port(const Text& port) const;

 private:
  [[nodiscard]] const BoundPort* find(std::string_view label) const;
};

}  // namespace consul_sync::jobspec
