#include "agent/core.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/duration.h"

namespace consul_sync::mocks {
namespace {

constexpr Duration full_sync_interval = std::chrono::minutes{1};
constexpr std::size_t log_limit = 10'000;

Exchange::Delivery delivery_under(Fault::Kind kind) {
  using enum Exchange::Delivery;
  if (kind == Fault::Kind::drop_before || kind == Fault::Kind::drop_after) return dropped;
  if (kind == Fault::Kind::garbage) return garbled;
  return kind == Fault::Kind::drip ? dripped : whole;
}

}  // namespace

Core::Core(FakeOptions options)
    : clock_(options.pace),
      node_(std::move(options), clock_.now()),
      next_full_sync_(clock_.now() + full_sync_interval) {}

Exchange Core::perform(const Call& call, const Work& work) {
  Lock lock{mutex_};
  if (!running_) return {.delivery = Exchange::Delivery::refused_connection};
  catch_up();
  const auto fault = call.through_backdoor ? std::nullopt : take_fault(call);
  auto outcome = exchange(call, work, fault, lock);
  publish();
  if (!call.through_backdoor) record(call, outcome, fault);
  return outcome;
}

Exchange Core::exchange(const Call& call, const Work& work, const std::optional<Fault>& fault, Lock& lock) {
  const auto is = [&](Fault::Kind kind) { return fault && fault->kind == kind; };
  if (is(Fault::Kind::status)) return {refuse(fault->status, "injected fault")};
  if (is(Fault::Kind::drop_before) || (call.is_ready && !block(call, lock))) {
    return {.delivery = Exchange::Delivery::dropped};
  }
  Exchange outcome{answer(call, work, is(Fault::Kind::half_apply))};
  if (fault) outcome.delivery = delivery_under(fault->kind);
  if (is(Fault::Kind::delay)) outcome.delay = fault->delay;
  // A garbled reply has status 200, which would make a refused write look successful.
  if (is(Fault::Kind::garbage) && !outcome.answer) outcome.delivery = Exchange::Delivery::whole;
  return outcome;
}

Answer<> Core::answer(const Call& call, const Work& work, bool half_apply) {
  if (!call.routed) return call.routed;
  if (!call.through_backdoor && node_.blocked.contains(call.operation)) {
    return refuse(403, "Endpoint is blocked by agent configuration");
  }
  auto caller = node_.identify(call.token);
  if (!caller) return refuse(caller.error());
  Api api{node_, std::move(*caller), half_apply};
  return work(api);
}

bool Core::block(const Call& call, Lock& lock) {
  const auto wait = std::min<Duration>(call.wait, std::chrono::minutes{10});
  const auto own_deadline = after(clock_.now(), wait);
  const auto real_deadline = after(std::chrono::steady_clock::now(), wait);
  const int stops_before = stops_;
  const auto is_ready = [&] {
    bool ready = true;  // A request that is refused is answered at once.
    const auto ask = [&](const Api& api) {
      ready = call.is_ready(api);
      return Answer<>{};
    };
    (void)answer(call, ask, false);
    return ready || clock_.now() >= own_deadline || std::chrono::steady_clock::now() >= real_deadline;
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
  const auto* check = node_.local.find_check(std::string{call.id});
  const auto* service =
      node_.local.find_service(check != nullptr ? check->state.service : std::string{call.id});
  return service != nullptr && (service->name == fault.subject || service->id.str() == fault.subject);
}

void Core::record(const Call& call, const Exchange& outcome, const std::optional<Fault>& fault) {
  int status = outcome.answer ? 200 : outcome.answer.error().status;
  if (outcome.delivery == Exchange::Delivery::dropped) status = 0;
  if (on_request) return on_request(call, status, fault);
  if (log_.size() == log_limit) log_.pop_front();
  log_.push_back({call.operation, std::string{call.id}, status,
                  fault ? std::optional{fault->kind} : std::nullopt, clock_.now()});
}

void Core::with_node(const std::function<void(Node&)>& visit) {
  const Lock lock{mutex_};
  catch_up();
  visit(node_);
  publish();
}

void Core::catch_up() {
  if (!running_) return;
  const auto now = clock_.now();
  node_.local.advance_to(now);
  publish();
  if (now < next_full_sync_ || node_.servers != FakeAgent::Servers::in_step) return;
  node_.catalog.sync_all(node_.local);
  next_full_sync_ = now + full_sync_interval;
}

void Core::publish() {
  const auto& unsynced = node_.local.unsynced;
  if (!running_ || (unsynced.services.empty() && unsynced.checks.empty())) return;
  if (node_.servers == FakeAgent::Servers::in_step) node_.catalog.sync_changes(node_.local);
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
  node_.local.restart(clock_.now(), data == FakeAgent::Data::kept);
  if (node_.options.profile == Profile::v1_7) node_.local.forget_sidecar_links();
  publish();
}

void Core::inject(Fault fault) {
  const Lock lock{mutex_};
  faults_.push_back(std::move(fault));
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
