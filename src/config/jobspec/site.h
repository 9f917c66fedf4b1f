#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "config/jobspec/runtime.h"
#include "consul_sync/jobspec.h"

namespace consul_sync::jobspec {

inline constexpr const char* loopback = "127.0.0.1";

struct BoundPort {
  std::optional<int> host{};  ///< Unset for a dynamic port that nobody gave.
  int to{};
};

/// The ports of a group or of a task, and the variables that Nomad sets for it.
struct Bindings {
  std::map<std::string, BoundPort, std::less<>> ports{};
  Builtins builtins{};

  /// Adds the port, and its variables.
  void bind(const std::string& label, BoundPort port, const std::string& host_address);
};

struct Endpoint {
  std::string address{};  ///< Empty means the node's.
  int port{};

  /// `host:port`, for a check.
  [[nodiscard]] std::string target() const;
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

  /// What an address and a port, which is a label or a number or empty, come to. A fault is reported.
  [[nodiscard]] Endpoint endpoint(const std::string& address, AddressMode mode, const Text& port) const;
  [[nodiscard]] int host_port(const Text& port) const;
  /// The port as the allocation sees it from inside.
  [[nodiscard]] int inner_port(const Text& port) const;

 private:
  [[nodiscard]] const BoundPort* find(std::string_view label) const;
};

}  // namespace consul_sync::jobspec
