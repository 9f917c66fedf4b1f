#include "source/docker/crash_loops.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync::docker {
namespace {

constexpr int fewest_restarts = 2;
// A container that ran for this long has crashed, but is in no loop.
constexpr Duration long_run = std::chrono::minutes{1};
// Docker too takes a run of this length as a successful start.
constexpr Duration shortest_proof = std::chrono::seconds{10};

}  // namespace

void CrashLoops::on_exit(const std::string& id, std::optional<int> exit_code, TimePoint now) {
  auto& runs = runs_[id];
  runs.last_length = now - std::exchange(runs.running_since, {}).value_or(now);
  runs.last_exit_code = exit_code;
  runs.ended = now;
}

void CrashLoops::on_stopped(const std::string& id, TimePoint now) {
  if (const auto found = runs_.find(id); found != runs_.end() && found->second.running_since)
    on_exit(id, {}, now);
}

std::optional<CrashLoops::Loop> CrashLoops::judge(const container::Container& container, TimePoint now) {
  auto& runs = runs_[container.id];
  auto over_at = TimePoint::max();
  if (container.state == container::Container::State::restarting) {
    runs = {.ended = now,
            .last_length = container.run_length.value_or(Duration{}),
            .last_exit_code = container.exit_code};
  } else {
    if (std::exchange(runs.started_at, container.started_at) != container.started_at || !runs.running_since) {
      const auto since = now - container.run_length.value_or(Duration{});
      on_stopped(container.id, since);
      runs.running_since = since;
    }
    over_at = *runs.running_since + std::max(shortest_proof, 2 * runs.last_length);
  }
  if (container.restarts < fewest_restarts || runs.last_length >= long_run || now >= over_at) return {};
  const auto exit = runs.last_exit_code ? fmt::format(", and last exited with {}", *runs.last_exit_code) : "";
  return Loop{
      fmt::format("container {} keeps restarting, so it gets no traffic: it has been restarted {} times{}; "
                  "`docker logs {}` shows its output",
                  in_quotes(container.name), container.restarts, exit, printable(container.name)),
      over_at};
}

void CrashLoops::forget_old_runs(TimePoint now) {
  // Docker waits for at most a minute before a restart.
  std::erase_if(runs_, [&](const auto& entry) {
    return !entry.second.running_since && now - entry.second.ended > std::chrono::minutes{2};
  });
}

}  // namespace consul_sync::docker
