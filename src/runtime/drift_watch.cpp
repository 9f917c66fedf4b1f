#include "runtime/drift_watch.h"

#include <utility>

#include "base/failure_history.h"
#include "base/quiet_thread.h"
#include "target/agent/observe.h"

namespace consul_sync {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

// Some agents cut a reply off at 30 seconds.
constexpr Duration blocking_wait = 25s;

// The least time from one hint to the next: after a quiet spell, and while changes keep coming.
constexpr Duration first_gap = 250ms;
constexpr Duration busy_gap = 1400ms;

// The long wait spreads a fleet's return to its servers after an outage.
constexpr Backoff after_watch_failure{250ms, 30s};
constexpr Backoff after_agent_loss{250ms, 2s};

// An agent that has just started has no leader, no node in the catalog and no valid token for a moment.
constexpr int failures_not_worth_telling = 3;

}  // namespace

DriftWatch::DriftWatch(const Agent& agent, Listener listener, std::uint32_t seed)
    : listener_(std::move(listener)),
      lanes_{Lane{Watch::Topic::services, agent.another_connection()},
             Lane{Watch::Topic::checks, agent.another_connection()}} {
  for (auto& lane : lanes_)
    lane.thread = quiet_thread([this, &lane, jitter = Jitter{++seed}] { run(lane, jitter); });
}

DriftWatch::~DriftWatch() {
  {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
  }
  changed_.notify_all();
  for (auto& lane : lanes_) lane.agent->cancel();
  for (auto& lane : lanes_) lane.thread.join();
}

void DriftWatch::run(Lane& lane, Jitter jitter) {
  FailureHistory failures;
  for (;;) {
    const auto node = find_node(lane);
    const auto began = SteadyClock::now();
    const auto error = node ? explain_hidden(follow(lane, *node), *node) : node.error();
    if (error.kind == Error::Kind::cancelled) return;
    if (lane.topic == Watch::Topic::services) set_visible_node({});
    // A watch that answers once and then breaks has not recovered.
    if (lane.works() && SteadyClock::now() - began > busy_gap) failures.end();
    failures.add(error);

    const bool away = error.kind == Error::Kind::unreachable;
    const int earlier = failures.earlier_of_this_kind();
    if (away || earlier >= failures_not_worth_telling) publish(lane, fail(error));
    // A pass finds out whether the agent is restarting, and may learn the node's name from a check.
    if ((earlier == 0 && error.kind != Error::Kind::not_found) || (!node && !away)) listener_.hint();
    if (!pause_until(SteadyClock::now() +
                     (away ? after_agent_loss : after_watch_failure).wait(earlier, jitter)))
      return;
  }
}

Error DriftWatch::follow(Lane& lane, const NodeName& node) {
  const auto ask = [&](std::uint64_t index) {
    // A bad file is reported where the syncer's own connection reads it.
    static_cast<void>(lane.agent->reload_credentials());
    return lane.agent->watch({lane.topic, node, index, blocking_wait});
  };
  auto index = ask(0);
  if (!index) return index.error();
  if (lane.topic == Watch::Topic::services) set_visible_node(node);
  publish(lane, {});

  for (auto gap = first_gap;;) {
    // The hint comes after the index was read, so that no change falls between the pass and the next query.
    listener_.hint();
    const auto next_hint = SteadyClock::now() + gap;
    for (const auto known = *index;;) {
      const auto asked = SteadyClock::now();
      index = ask(known);
      if (!index) return index.error();
      if (*index != known || SteadyClock::now() - asked < busy_gap) break;
    }
    const bool too_soon = SteadyClock::now() < next_hint;
    gap = too_soon ? busy_gap : first_gap;
    if (!too_soon) continue;
    // The index is the whole cluster's. After a pause it is read anew, or any other node's write would end
    // the next query at once, and the one after, for ever.
    if (!pause_until(next_hint)) return {Error::Kind::cancelled};
    index = ask(0);
    if (!index) return index.error();
  }
}

Result<NodeName> DriftWatch::find_node(Lane& lane) {
  if (lane.topic == Watch::Topic::services) {
    static_cast<void>(lane.agent->reload_credentials());
    return node_name(*lane.agent, listener_.known_node());
  }
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return stopping_ || !visible_node_.empty(); });
  if (stopping_) return fail(Error::Kind::cancelled, {});
  return visible_node_;
}

void DriftWatch::set_visible_node(const NodeName& node) {
  const std::scoped_lock lock{mutex_};
  visible_node_ = node;
  changed_.notify_all();
}

void DriftWatch::publish(Lane& lane, Result<> state) {
  const std::scoped_lock lock{mutex_};
  lane.state = std::move(state);
  if (!lane.works() || (lanes_[0].works() && lanes_[1].works())) listener_.state(*lane.state);
}

bool DriftWatch::pause_until(TimePoint until) {
  std::unique_lock lock{mutex_};
  return !changed_.wait_until(lock, until, [&] { return stopping_; });
}

}  // namespace consul_sync
