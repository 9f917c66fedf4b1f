#include "sim/process.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "target/agent/agent_target.h"

namespace consul_sync::mocks {
namespace {

constexpr Duration drain_time = std::chrono::seconds{8};

SyncOptions options_for(const step::Start& settings, std::string instance) {
  // The jitter's seed is fixed, so that a replay is exact.
  SyncOptions options{.owner = settings.owner,
                      .adopt = settings.adoption.unowned,
                      .lease = settings.lease,
                      .seed = 1,
                      .instance = std::move(instance),
                      .adopt_matching = settings.adoption.matching,
                      .keep_maintenance = settings.keep_maintenance};
  if (!settings.adoption.from.empty()) options.adopt_from = {settings.adoption.from};
  return options;
}

std::vector<ServiceId> written_by(const std::vector<Work>& batch) {
  std::vector<ServiceId> ids;
  for (const auto& each : batch) {
    if (const auto* write = std::get_if<work::Write>(&each.request))
      ids.push_back(service_of(write->action).id);
  }
  return ids;
}

}  // namespace

Process::Process(Environment& environment, const Declarations& declarations, const step::Start& settings,
                 Secret token)
    : environment_(environment),
      settings_(settings),
      checker_(environment, declarations, settings.adoption, std::move(token)),
      engine_(options_for(settings, settings.instance ? checker_.use_instance_mark() : "")),
      pacing_{.blocks = !settings.concurrent} {
  if (settings.keep_maintenance) checker_.told_to_keep_maintenance();
}

void Process::use_token(Secret token) {
  checker_.use_token(std::move(token));
  engine_.token_changed();
}

void Process::stop(Duration in) {
  checker_.use_declarations(declarations_at_stop_.emplace(checker_.declarations()));
  drains_at_ = environment_.now() + in;
}

void Process::drain() {
  drains_at_ = TimePoint::max();
  ends_at_ = environment_.now() + drain_time;
  hold_removals({});
  for (const auto& [workload, services] : Declarations::Workloads{declarations_at_stop_->workloads()}) {
    const auto dropped = declarations_at_stop_->declare(workload, {}, environment_.next_event());
    if (!checker_.was_told_of(workload)) continue;
    engine_.remove_now(workload);
    checker_.told_of_drop(dropped);
    checker_.told_to_remove_now(workload, dropped);
  }
}

void Process::hold_removals(Duration duration) {
  engine_.hold_removals(duration);
  checker_.told_to_hold_removals(duration);
}

void Process::stall_probes(Duration duration) {
  probes_stalled_until_ = environment_.now() + duration;
  environment_.disturbances.add(probes_stalled_until_);
}

void Process::pause(Duration duration) {
  pacing_.paused_until = std::max(pacing_.paused_until, environment_.now() + duration);
  environment_.disturbances.add(pacing_.paused_until);
}

void Process::lag(Duration each, int calls) {
  pacing_.lag = each;
  pacing_.lagging_calls = std::max(calls, 0);
}

bool Process::work() {
  if (environment_.now() >= ends_at_) crash();
  if (!is_running()) return false;
  if (environment_.now() >= drains_at_) drain();
  if (environment_.now() >= probes_due()) probe_roles();
  bool moved = false;
  for (std::size_t index = 0; index < requests_.size();) {
    const auto before = requests_.size();
    moved |= move_on(index, Request::all_calls);
    if (requests_.size() == before) ++index;
  }
  if (moved) return true;
  constexpr std::size_t most_unfinished = 100;
  while (take_request()) {
    if (requests_.size() > most_unfinished) throw Violation{"a process takes requests without end"};
    moved = true;
  }
  return moved;
}

TimePoint Process::next_due() const {
  if (!is_alive()) return TimePoint::max();
  if (!is_running()) return pacing_.paused_until;
  auto due = may_take_request() ? engine_.next_due() : TimePoint::max();
  due = std::min({due, probes_due(), drains_at_, ends_at_});
  for (const auto& request : requests_) due = std::min(due, request->due());
  if (watches_work_ && environment_.agent_is_running)
    due = std::min(due, environment_.node().local.next_alarm());
  return due;
}

bool Process::move_on(std::size_t index, int calls) {
  auto& request = *requests_.at(index);
  if (request.due() > environment_.now()) return false;
  if (!request.is_performed()) {
    request.perform(calls);
    return true;
  }
  request.complete();
  requests_.erase(requests_.begin() + static_cast<std::ptrdiff_t>(index));
  follow_list();
  return true;
}

bool Process::take_request() {
  if (!is_running()) return false;
  if (settings_.watch) poll_watches();
  if (!may_take_request()) return false;
  checker_.told_the_time();
  // An agent takes one write at a time.
  auto batch = engine_.next_batch(environment_.now(), 1);
  if (batch.empty()) return false;
  requests_.push_back(std::make_unique<Request>(
      code_of(std::move(batch)), RequestRecord::Learns::on_completion, environment_, checker_, pacing_));
  return true;
}

// The engine uses a list only once all its parts are read.
void Process::follow_list() {
  if (engine_.is_listing()) return;
  if (engine_.agent_error()) checker_.abandon_list();
  checker_.finish_list();
}

Request::Code Process::code_of(std::vector<Work> batch) {
  for (const auto& id : written_by(batch)) checker_.write_decided(id);
  return [this, batch = std::move(batch)](Agent& agent) -> Request::Completion {
    AgentTarget target{agent};
    return [this, &batch, results = perform(target, batch)](TimePoint now) mutable {
      checker_.told_the_time();
      for (const auto& id : written_by(batch)) checker_.write_completed(id);
      for (std::size_t i = 0; i < batch.size(); ++i) engine_.complete(batch[i], std::move(results[i]), now);
      std::ignore = engine_.take_events();
    };
  };
}

TimePoint Process::probes_due() const {
  return checker_.declarations().has_roles() ? std::max(next_probes_at_, probes_stalled_until_)
                                             : TimePoint::max();
}

void Process::probe_roles() {
  next_probes_at_ = environment_.now() + role_interval;
  for (const auto& [id, declared] : checker_.declarations().services()) {
    if (!declared.wanted || declared.is_sidecar || !checker_.was_told_of(declared.workload)) continue;
    for (const auto& role : declared.spec.roles) {
      const bool succeeds = environment_.true_roles.contains(role.name);
      const auto accepted =
          engine_.update_role(declared.workload, id.str(), tag_of_role(role.name), succeeds, "");
      if (!accepted) throw Violation{"a role's result was refused: " + accepted.error().message};
      checker_.told_of_result(id, role, succeeds);
    }
  }
}

void Process::poll_watches() {
  const bool can_watch =
      environment_.agent_is_running && environment_.node().servers != FakeAgent::Servers::absent;
  // A watch that was silent proves that nothing changed, but only if the process was running to hear it.
  const bool ran_since_last_poll =
      std::max(pacing_.paused_until, environment_.stalled_until()) <= watched_at_;
  if (watches_work_ && ran_since_last_poll)
    checker_.watch_was_silent_until(watched_index_, environment_.now());
  watched_at_ = environment_.now();

  if (std::exchange(watches_work_, can_watch) != can_watch) {
    const auto outcome =
        can_watch ? Result<>{} : fail(Error::Kind::agent_fault, "the catalog cannot be read");
    engine_.set_watching(outcome);
  }
  const auto index = environment_.catalog_index();
  if (can_watch && std::exchange(watched_index_, index) != index) {
    engine_.watch_fired();
  }
}

}  // namespace consul_sync::mocks
