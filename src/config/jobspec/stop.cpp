#include "config/jobspec/stop.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/signal_names.h"
#include "base/text.h"

namespace consul_sync::jobspec {
namespace {

std::optional<Duration> total_shutdown_delay(const GroupSpec& group, const TaskSpec* task) {
  const auto of_task = task != nullptr ? task->shutdown_delay : std::nullopt;
  if (!group.shutdown_delay || !of_task) return std::max(group.shutdown_delay, of_task);
  return *group.shutdown_delay + std::min(*of_task, Duration::max() - *group.shutdown_delay);
}

std::optional<Duration> allowed_kill_timeout(const TaskSpec& task, const Node& node,
                                             hcl::Diagnostics& warnings) {
  if (!node.configured || task.kill_timeout <= node.max_kill_timeout) return task.kill_timeout;
  warnings.add(hcl::warning(task.kill_timeout_range,
                            fmt::format("kill_timeout is cut to {}, the node's max_kill_timeout",
                                        format_duration(node.max_kill_timeout)),
                            "raise max_kill_timeout in the client block of the node's configuration"));
  return node.max_kill_timeout;
}

}  // namespace

std::optional<int> read_kill_signal(const fields::Fields& task) {
  const auto written = task.keyword("kill_signal");
  if (!written || written->empty()) return {};
  const auto number = signal_named(written->value);
  if (!number) {
    task.warn(written->range, fmt::format("{} is not a signal, and is not used", in_quotes(written->value)),
              R"(write a name such as "SIGTERM" or "SIGQUIT")");
  }
  return number;
}

StopSettings stop_settings(std::span<const GroupSpec* const> groups, const Node& node,
                           hcl::Diagnostics& warnings) {
  StopSettings settings;
  const TaskSpec* signalled = nullptr;
  for (const auto* group : groups) {
    if (signalled == nullptr) signalled = main_task(*group);
    settings.shutdown_delay = std::max(settings.shutdown_delay, total_shutdown_delay(*group, nullptr));
    for (const auto& task : group->tasks) {
      if (task.lifecycle == Lifecycle::short_lived) continue;
      settings.shutdown_delay = std::max(settings.shutdown_delay, total_shutdown_delay(*group, &task));
      settings.kill_timeout = std::max(settings.kill_timeout, allowed_kill_timeout(task, node, warnings));
      if (!task.kill_signal || task.kill_signal == signalled->kill_signal) continue;
      warnings.add(
          hcl::warning(task.kill_signal_range,
                       fmt::format("this kill_signal is not used: the command is stopped like the task {}",
                                   in_quotes(signalled->name.value)),
                       "set leader = true in the task that the command stands for"));
    }
  }
  if (signalled != nullptr) settings.kill_signal = signalled->kill_signal;
  return settings;
}

StopSettings stop_settings(const GroupSpec& group, const TaskSpec& task, const Node& node) {
  hcl::Diagnostics discarded;
  return {total_shutdown_delay(group, &task), task.kill_signal, allowed_kill_timeout(task, node, discarded)};
}

}  // namespace consul_sync::jobspec
