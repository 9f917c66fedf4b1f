#pragma once

#include <optional>
#include <span>

#include "config/fields/fields.h"
#include "config/jobspec/node.h"
#include "config/jobspec/spec.h"

namespace consul_sync::jobspec {

/// How to stop one process that stands for all the tasks of some groups. What the job leaves out is unset.
struct StopSettings {
  /// The time from deregistering to the signal. Nomad waits for a group's delay, and then for the task's.
  std::optional<Duration> shutdown_delay{};
  std::optional<int> kill_signal{};        ///< That of the first group's main task.
  std::optional<Duration> kill_timeout{};  ///< The longest of any task, but no more than the node allows.
};

/// Reads a task's `kill_signal`, as a number. A name that is not a signal gives nothing, with a warning.
std::optional<int> read_kill_signal(const fields::Fields& task);

/// `warnings` is told where the result differs from what a task asks for.
StopSettings stop_settings(std::span<const GroupSpec* const> groups, const Node& node,
                           hcl::Diagnostics& warnings);

/// The settings of one task that runs as a process of its own.
StopSettings stop_settings(const GroupSpec& group, const TaskSpec& task, const Node& node);

}  // namespace consul_sync::jobspec
