#include "source/docker/docker_source.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace consul_sync::docker {
namespace {

using namespace std::chrono_literals;

// An engine drops events for a slow reader, and Podman can be set to send none.
constexpr Duration list_interval = 20s;
// An engine may send no reply to a subscription until it has an event.
constexpr Duration longest_wait_for_subscription = 1s;
// An engine that has just come up may list no container yet. That is less likely if it was not seen to be
// away.
constexpr Duration time_to_start = 10s;
constexpr Duration list_interval_while_starting = 1s;
constexpr Duration longest_timeout = 30s;
constexpr Backoff while_engine_is_away{100ms, 2s};

}  // namespace

DockerSource::DockerSource(EngineAddress address, ContainerRules rules, Mode mode)
    : address_(std::move(address)),
      mode_(mode),
      needs_exited_(rules.keep_failed_earlier),
      states_(std::move(rules)) {}

Wakeup DockerSource::wakeup() const {
  return {{on_news_.descriptor()}, is_listed_ ? std::min(list_at_, states_.next_inspection()) : list_at_};
}

std::optional<source::SourceUpdate> DockerSource::poll(TimePoint now) {
  source::SourceUpdate update;
  const bool had_news = take_news(now, update);
  // A container that is stopping is reported before any request can delay that.
  if (update.stopped.empty() && !send_next_request(now, update) && !had_news) return {};
  while (mode_ == Mode::once && engine_ && send_next_request(now, update)) continue;

  if (problem_) update.problems[engine_problem] = *problem_;
  update.complete = is_listed_ && !may_be_starting_ && states_.all_tried();
  return update;
}

bool DockerSource::take_news(TimePoint now, source::SourceUpdate& update) {
  on_news_.clear();
  auto news = events_ ? events_->take() : EventStream::News{};
  // The list comes after the subscription, so that no change falls between the two.
  if (news.subscribed) list_at_ = now;
  for (const auto& event : news.events) states_.on_event(event, now, update);
  if (news.end) lose_engine(*news.end);
  return news.end || !news.events.empty();
}

bool DockerSource::send_next_request(TimePoint now, source::SourceUpdate& update) {
  if (now >= list_at_) {
    engine_ ? list(now) : connect(now);
    return true;
  }
  const auto id = is_listed_ ? states_.take_due(now) : std::nullopt;
  if (id) inspect(*id, update);
  return id.has_value();
}

void DockerSource::connect(TimePoint now) {
  auto connected = EngineClient::connect(address_);
  if (!connected) return lose_engine(connected.error());
  engine_ = std::move(*connected);
  engine_->set_timeout(timeout_);
  distrust_next_list_ = true;
  if (mode_ == Mode::once) return;
  started_by_ = now + (problem_ ? time_to_start : time_to_start / 2);
  states_.distrust_absence_until(started_by_);
  events_.emplace(*engine_, on_news_);
  list_at_ = now + longest_wait_for_subscription;
}

void DockerSource::list(TimePoint now) {
  auto listed = mode_ == Mode::once ? engine_->list_checking_emptiness() : engine_->list();
  // The list holds every container's labels, so an engine that is well may still need long for it.
  timeout_ = std::clamp(4 * (TimePoint::clock::now() - now), EngineClient::usual_timeout, longest_timeout);
  engine_->set_timeout(timeout_);
  if (!listed) return lose_engine(listed.error());
  may_be_starting_ = listed->empty() && now < started_by_;
  if (needs_exited_) {
    const auto exited = engine_->list_exited();
    if (!exited) return lose_engine(exited.error());
    listed->insert(listed->end(), exited->begin(), exited->end());
    needs_exited_ = false;
  }
  states_.on_list(*listed, now);
  if (std::exchange(distrust_next_list_, false)) states_.distrust_all();
  // A connection that is lost again at once is no recovery, so only a later list shortens the wait.
  if (std::exchange(is_listed_, true)) failures_ = 0;
  problem_.reset();
  list_at_ = now + (may_be_starting_ ? list_interval_while_starting : list_interval);
}

void DockerSource::inspect(const std::string& id, source::SourceUpdate& update) {
  auto inspected = engine_->inspect(id);
  const auto holder_name = inspected && *inspected ? (*inspected)->container.network_holder() : std::nullopt;
  const auto holder = holder_name ? engine_->inspect(*holder_name) : std::nullopt;
  const auto now = TimePoint::clock::now();
  if (!inspected || !holder) {
    states_.on_inspection_failed(id, inspected ? holder.error() : inspected.error(), now, update);
    // A list shows whether the whole engine is failing, or only this container.
    if (inspected || inspected.error().kind != Error::Kind::invalid) list_at_ = TimePoint::min();
  } else if (!*inspected) {
    states_.on_not_found(id, now, update);
  } else {
    states_.on_inspected(std::move((*inspected)->container), *holder ? &(*holder)->container : nullptr, now,
                         update);
  }
}

void DockerSource::lose_engine(Error error) {
  events_.reset();
  engine_.reset();
  is_listed_ = false;
  if (mode_ == Mode::follow) error.message += "; the containers' services stay as they are until it is back";
  problem_ = std::move(error);
  list_at_ = TimePoint::clock::now() + while_engine_is_away.wait(failures_++, jitter_);
}

}  // namespace consul_sync::docker
