#include "target/agent/drift_watch.h"

#include <tuple>
#include <utility>

#include "base/quiet_thread.h"
#include "target/agent/connection.h"
#include "target/agent/node.h"

namespace consul_sync {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

// Some agents cut a reply off at 30 seconds.
constexpr Duration blocking_wait = 25s;

// These are the least times between two requests for a list: after a quiet time, and while changes keep
// coming.
constexpr Duration first_gap = 250ms;
constexpr Duration busy_gap = 1400ms;

// The long wait spreads a fleet's return to its servers after an outage.
constexpr Backoff after_watch_failure{250ms, 30s};
constexpr Backoff after_agent_loss{250ms, 2s};

// An agent that has just started has no leader, no node in the catalog and no valid token for a moment.
constexpr int failures_before_reporting = 3;

Result<std::uint64_t> ask(Agent& agent, const Watch& watch) {
  // A bad credentials file is reported where the main connection reads it.
  std::ignore = reload_credentials(agent);
  return calling_agent([&] { return agent.watch(watch); });
}

}  // namespace

DriftWatch::DriftWatch(const Agent& agent, TargetListener& listener, std::uint32_t seed)
    : listener_(listener) {
  queries_[0].topic = Watch::Topic::services;
  queries_[1].topic = Watch::Topic::checks;
  for (auto& query : queries_) {
    auto connection = connect_again(agent);
    if (!connection) {
      listener_.set_watching(fail(connection.error()));
      return;
    }
    query.agent = std::move(*connection);
  }
  for (auto& query : queries_) {
    threads_.push_back(quiet_thread(
        [this, &query, jitter = Jitter{++seed}](const std::stop_token& stop) { run(query, jitter, stop); }));
  }
}

void DriftWatch::run(Query& query, Jitter jitter, const std::stop_token& stop) {
  const std::stop_callback cancel{stop, [&] { cancel_requests(*query.agent); }};
  for (;;) {
    const auto node = find_node(query, stop);
    const auto error = node ? explain_hidden(follow(query, *node, stop), *node) : node.error();
    if (error.kind == Error::Kind::cancelled) return;
    if (query.topic == Watch::Topic::services) set_visible_node({});
    query.failures.add(error);

    const bool away = error.kind == Error::Kind::unreachable;
    if (away) query.blocking_query_fails = false;
    const int earlier = query.failures.earlier_of_this_kind();
    if (away || earlier >= failures_before_reporting) publish(query, fail(error));
    // A list finds out whether the agent is restarting, and may learn the node's name from a check.
    if ((earlier == 0 && error.kind != Error::Kind::not_found) || (!node && !away)) listener_.resync();
    if (!pause_until(
            stop, SteadyClock::now() + (away ? after_agent_loss : after_watch_failure).wait(earlier, jitter)))
      return;
  }
}

Error DriftWatch::follow(Query& query, const NodeName& node, const std::stop_token& stop) {
  auto index = ask(*query.agent, {query.topic, node, 0, blocking_wait});
  if (!index) return index.error();
  if (query.topic == Watch::Topic::services) set_visible_node(node);
  if (!query.blocking_query_fails) publish(query, {});

  // A list is requested after the index was read, so that no change falls between it and the next query.
  listener_.resync();
  for (auto gap = first_gap;; listener_.watch_fired()) {
    const auto next_list = SteadyClock::now() + gap;
    index = await_change(query, node, *index);
    if (!index) return index.error();
    const bool too_soon = SteadyClock::now() < next_list;
    gap = too_soon ? busy_gap : first_gap;
    if (!too_soon) continue;
    // The index is the whole cluster's, so it is read again after a pause. Otherwise any other node's write
    // would end the next query at once, and likewise each one after it.
    if (!pause_until(stop, next_list)) return {Error::Kind::cancelled};
    index = ask(*query.agent, {query.topic, node, 0, blocking_wait});
    if (!index) return index.error();
  }
}

Result<std::uint64_t> DriftWatch::await_change(Query& query, const NodeName& node, std::uint64_t known) {
  for (;;) {
    const auto asked_at = SteadyClock::now();
    auto index = ask(*query.agent, {query.topic, node, known, blocking_wait});
    const bool failed_before = std::exchange(query.blocking_query_fails, !index);
    if (!index) return index;
    query.failures.end();
    if (failed_before) publish(query, {});
    if (*index != known || SteadyClock::now() - asked_at < busy_gap) return index;
  }
}

Result<NodeName> DriftWatch::find_node(Query& query, const std::stop_token& stop) {
  if (query.topic == Watch::Topic::services) {
    std::ignore = reload_credentials(*query.agent);
    return calling_agent([&] { return node_name(*query.agent, listener_.node()); });
  }
  std::unique_lock lock{mutex_};
  if (!changed_.wait(lock, stop, [&] { return !visible_node_.empty(); }))
    return fail(Error::Kind::cancelled, {});
  return visible_node_;
}

void DriftWatch::set_visible_node(const NodeName& node) {
  const std::scoped_lock lock{mutex_};
  visible_node_ = node;
  changed_.notify_all();
}

void DriftWatch::publish(Query& query, Result<> state) {
  const std::scoped_lock lock{mutex_};
  query.state = std::move(state);
  if (!query.works() || (queries_[0].works() && queries_[1].works())) listener_.set_watching(*query.state);
}

}  // namespace consul_sync
