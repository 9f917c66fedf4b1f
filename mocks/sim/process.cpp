#include "sim/process.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "target/agent/agent_target.h"

namespace consul_sync::mocks {
namespace {

SyncOptions options_for(const step::Start& settings) {
  // The jitter's seed is fixed, so that a replay is exact.
  SyncOptions options{
      .owner = settings.owner, .adopt = settings.adoption.unowned, .lease = settings.lease, .seed = 1};
  if (!settings.adoption.from.empty()) options.adopt_from = {settings.adoption.from};
  return options;
}

}  // namespace

Process::Process(Environment& environment, const Declarations& declarations, const step::Start& settings,
                 Secret token)
    : environment_(environment),
      settings_(settings),
      product_(settings.concurrent
                   ? std::make_unique<Product>(std::in_place_type<Engine>, options_for(settings))
                   : std::make_unique<Product>(std::in_place_type<Reconciler>, options_for(settings))),
      checker_(environment, declarations, settings.adoption, std::move(token)),
      pacing_{.blocks = !settings.concurrent} {}

Registrar& Process::registrar() const {
  return std::visit([](Registrar& product) -> Registrar& { return product; }, *product_);
}

void Process::use_token(Secret token) {
  checker_.use_token(std::move(token));
  std::visit([](auto& product) { product.token_changed(); }, *product_);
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
  if (!is_running()) return false;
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
  auto due = TimePoint::max();
  if (settings_.concurrent || requests_.empty()) {
    due = std::visit([](const auto& product) { return product.next_due(); }, *product_);
  }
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
  auto code = next_request();
  if (!code) return false;
  requests_.push_back(std::make_unique<Request>(std::move(*code), RequestRecord::Learns::on_completion,
                                                environment_, checker_, pacing_));
  return true;
}

// The engine uses a list only once all its parts are read. A `Reconciler` does not show that moment, so the
// checker treats its list as complete after the first part.
void Process::follow_list() {
  const auto* engine = std::get_if<Engine>(product_.get());
  if (engine != nullptr && engine->is_listing()) return;
  if (registrar().agent_error()) checker_.abandon_list();
  checker_.finish_list();
}

std::optional<Reconciler::Request> Process::next_request() {
  auto* engine = std::get_if<Engine>(product_.get());
  if (engine == nullptr) return std::get<Reconciler>(*product_).next_request(environment_.now());
  auto next = engine->next_work(environment_.now());
  if (!next) return {};
  const auto* write = std::get_if<work::Write>(&next->request);
  const auto written = write != nullptr ? std::optional{service_of(write->action).id} : std::nullopt;
  if (written) checker_.write_decided(*written);
  return [this, engine, written,
          work = std::make_shared<const Work>(std::move(*next))](Agent& agent) -> Reconciler::Completion {
    AgentTarget target{agent};
    return [this, engine, written, work, result = perform(target, *work)](TimePoint now) mutable {
      if (written) checker_.write_completed(*written);
      engine->complete(*work, std::move(result), now);
      std::ignore = engine->take_events();
    };
  };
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
    std::visit([&](auto& product) { product.set_watching(outcome); }, *product_);
  }
  const auto index = environment_.catalog_index();
  if (can_watch && std::exchange(watched_index_, index) != index) {
    registrar().resync();
  }
}

}  // namespace consul_sync::mocks
