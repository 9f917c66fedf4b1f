#include "agent/core.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/duration.h"

namespace consul_sync::mocks {
namespace {

constexpr Duration full_sync_interval = std::chrono::minutes{1};
constexpr std::size_t log_limit = 10'000;

/// Decides how the answer to a call that was served is delivered.
Exchange under(const std::optional<Fault>& fault, Answer<> answer) {
  using enum Exchange::Delivery;
  Exchange outcome{std::move(answer)};
  if (!fault) return outcome;
  if (fault->kind == Fault::Kind::drop_after) outcome.delivery = dropped;
  if (fault->kind == Fault::Kind::drip) outcome.delivery = dripped;
  if (fault->kind == Fault::Kind::delay) outcome.delay = fault->delay;
  // A garbled reply has status 200, which would make a refused write look successful.
  if (fault->kind == Fault::Kind::garbage && outcome.answer) outcome.delivery = garbled;
  return outcome;
}

}  // namespace

Core::Core(FakeOptions options)
    : options_(std::move(options)),
      clock_(options_.pace),
      node_(std::make_unique<Node>(options_, clock_.now())),
      next_full_sync_(clock_.now() + full_sync_interval) {}

Exchange Core::perform(const Call& call, const Work& work) {
  return exchange(call, [&](bool half_apply, Lock& lock) -> std::optional<Answer<>> {
    if (call.is_ready && !block(call, lock)) return {};
    return answer(call, work, half_apply);
  });
}

Exchange Core::relay(const Call& call, const std::function<Answer<>()>& forward) {
  return exchange(call, [&](bool half_apply, Lock& lock) -> std::optional<Answer<>> {
    if (half_apply) return Answer<>{not_modelled("a half-applied write on another agent")};
    if (auto allowed = check_not_blocked(call); !allowed) return allowed;
    const int stops_before = stops_;
    lock.unlock();
    auto answered = forward();
    lock.lock();
    if (stops_ != stops_before) return {};
    return answered;
  });
}

Exchange Core::exchange(const Call& call, const Serve& serve) {
  Lock lock{mutex_};
  if (!running_) return {.delivery = Exchange::Delivery::refused_connection};
  catch_up();
  const auto fault = call.through_backdoor ? std::nullopt : take_fault(call);
  const auto is = [&](Fault::Kind kind) { return fault && fault->kind == kind; };

  Exchange outcome{.delivery = Exchange::Delivery::dropped};
  if (is(Fault::Kind::status)) {
    outcome = {refuse(fault->status, "injected fault")};
  } else if (!is(Fault::Kind::drop_before)) {
    if (auto answered = serve(is(Fault::Kind::half_apply), lock))
      outcome = under(fault, std::move(*answered));
  }
  if (is_write(call.operation)) ++changes_;
  publish();
  if (!call.through_backdoor) record(call, outcome, fault);
  return outcome;
}

Answer<> Core::check_not_blocked(const Call& call) const {
  if (call.through_backdoor || !node_->blocked.contains(call.operation)) return {};
  return refuse(403, "Endpoint is blocked by agent configuration");
}

Answer<> Core::answer(const Call& call, const Work& work, bool half_apply) {
  if (!call.routed) return call.routed;
  if (auto allowed = check_not_blocked(call); !allowed) return allowed;
  auto caller = node_->identify(call.token);
  if (!caller) return refuse(caller.error());
  Api api{*node_, std::move(*caller), half_apply};
  return work(api);
}

bool Core::block(const Call& call, Lock& lock) {
  const auto wait = std::min<Duration>(call.wait, std::chrono::minutes{10});
  const auto own_deadline = after(clock_.now(), wait);
  const auto real_deadline = after(std::chrono::steady_clock::now(), wait);
  const int stops_before = stops_;
  std::optional<std::uint64_t> asked_at;
  const auto is_ready = [&] {
    if (clock_.now() >= own_deadline || std::chrono::steady_clock::now() >= real_deadline) return true;
    if (std::exchange(asked_at, changes_) == changes_) return false;
    bool ready = true;  // A request that is refused is answered at once.
    const auto ask = [&](const Api& api) {
      ready = call.is_ready(api);
      return Answer<>{};
    };
    (void)answer(call, ask, false);
    return ready;
  };
  while (!is_ready()) {
    // A write wakes this at once. The clock and the stop token are polled.
    changed_.wait_for(lock, std::chrono::milliseconds{20});
    if (stops_ != stops_before || call.stopping.stop_requested()) return false;
    catch_up();
  }
  return true;
}

std::optional<Fault> Core::take_fault(const Call& call) {
  const auto found = std::ranges::find_if(faults_, [&](const Fault& fault) { return matches(fault, call); });
  if (found == faults_.end()) return {};
  auto fault = *found;
  if (found->times == 1) {
    faults_.erase(found);
  } else if (found->times > 1) {
    --found->times;
  }
  return fault;
}

bool Core::matches(const Fault& fault, const Call& call) const {
  if (fault.kind == Fault::Kind::half_apply && call.operation != Operation::register_service) return false;
  if (fault.times == 0 || (!fault.operations.empty() && !fault.operations.contains(call.operation)))
    return false;
  if (fault.subject.empty() || fault.subject == call.id || fault.subject == call.name) return true;
  if (std::ranges::count(call.subjects, fault.subject) > 0) return true;
  const auto* check = node_->local.find_check(std::string{call.id});
  const auto* service =
      node_->local.find_service(check != nullptr ? check->state.service : std::string{call.id});
  return service != nullptr && (service->name == fault.subject || service->id.str() == fault.subject);
}

void Core::record(const Call& call, const Exchange& outcome, const std::optional<Fault>& fault) {
  int status = outcome.answer ? 200 : outcome.answer.error().status;
  if (outcome.delivery == Exchange::Delivery::dropped) status = 0;
  if (on_request) return on_request(call, status, fault);
  if (log_.size() == log_limit) log_.pop_front();
  auto& logged = log_.emplace_back(call.sent);
  logged.operation = call.operation;
  logged.id = call.id;
  logged.status = status;
  if (fault) logged.fault = fault->kind;
  logged.at = clock_.now();
}

void Core::with_node(const std::function<void(Node&)>& visit) {
  const Lock lock{mutex_};
  catch_up();
  visit(*node_);
  ++changes_;
  publish();
}

void Core::catch_up() {
  if (!running_) return;
  const auto now = clock_.now();
  node_->local.advance_to(now);
  publish();
  if (now < next_full_sync_ || node_->servers != FakeAgent::Servers::in_step) return;
  node_->catalog.sync_all(node_->local);
  ++changes_;
  next_full_sync_ = now + full_sync_interval;
}

void Core::publish() {
  const auto& unsynced = node_->local.unsynced;
  if (!running_ || (unsynced.services.empty() && unsynced.checks.empty())) return;
  if (node_->servers == FakeAgent::Servers::in_step) node_->catalog.sync_changes(node_->local);
  ++changes_;
  changed_.notify_all();
}

void Core::stop() {
  const Lock lock{mutex_};
  catch_up();
  running_ = false;
  ++stops_;
}

void Core::restart(FakeAgent::Data data) {
  stop();
  const Lock lock{mutex_};
  running_ = true;
  node_->local.restart(clock_.now(), data == FakeAgent::Data::kept);
  if (options_.profile == Profile::v1_7) node_->local.forget_sidecar_links();
  publish();
}

void Core::reset() {
  const Lock lock{mutex_};
  ++stops_;
  running_ = true;
  node_ = std::make_unique<Node>(options_, clock_.now());
  next_full_sync_ = clock_.now() + full_sync_interval;
  faults_.clear();
  log_.clear();
}

void Core::inject(Fault fault) {
  const Lock lock{mutex_};
  faults_.push_back(std::move(fault));
}

std::vector<Fault> Core::faults() {
  const Lock lock{mutex_};
  return faults_;
}

void Core::clear_faults() {
  const Lock lock{mutex_};
  faults_.clear();
}

std::vector<LoggedRequest> Core::requests() {
  const Lock lock{mutex_};
  return {log_.begin(), log_.end()};
}

void Core::clear_requests() {
  const Lock lock{mutex_};
  log_.clear();
}

}  // namespace consul_sync::mocks
