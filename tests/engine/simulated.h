#pragma once

#include <algorithm>
#include <utility>

#include "consul_sync/mocks/fake_agent.h"
#include "consul_sync/reconciler.h"
#include "engine/engine.h"
#include "runtime/syncing.h"
#include "target/agent/agent_target.h"

namespace consul_sync::testing {

using mocks::Fault;
using mocks::Operation;

/// An engine, a fake agent, and the clock between them.
struct Simulated {
  explicit Simulated(SyncOptions options = {}, mocks::FakeOptions fake_options = {})
      : fake(std::move(fake_options)), engine(completed(std::move(options))) {}

  /// Performs one request, if any is due.
  bool step() {
    const auto work = engine.next_work(fake.clock().now());
    if (work) finish(*work);
    record_events();
    return work.has_value();
  }

  void finish(const Work& work) {
    AgentTarget target{*connection};
    auto result = std::move(perform(target, {&work, 1}).front());
    engine.complete(work, std::move(result), fake.clock().now());
  }

  void record_events() {
    for (const auto& event : engine.take_events()) events.sink()(event);
  }

  /// Lets this much time pass, doing all that falls due.
  void run(Duration span = {}) {
    auto& clock = fake.clock();
    for (const auto end = clock.now() + span;;) {
      while (step()) continue;
      if (clock.now() >= end) return;
      REQUIRE(engine.next_due() > clock.now());
      clock.advance(std::min(engine.next_due(), end) - clock.now());
    }
  }

  /// Declares the workload, and leaves things quiet and the log empty.
  void establish(const Workload& workload) {
    must(engine.set(workload));
    run();
    pass();
    run(std::chrono::seconds{1});
    must(engine.synced(workload.id));
    fake.clear_requests();
  }

  /// A pass, as after a hint.
  void pass() {
    engine.resync();
    run(std::chrono::milliseconds{100});
  }

  [[nodiscard]] std::size_t count(Operation operation) const {
    return std::ranges::count(fake.requests(), operation, &mocks::LoggedRequest::operation);
  }
  [[nodiscard]] std::size_t passes() const { return count(Operation::list_services); }
  [[nodiscard]] std::size_t writes() const {
    return std::ranges::count_if(fake.requests(), mocks::is_write, &mocks::LoggedRequest::operation);
  }
  [[nodiscard]] std::string names() const { return names_on(*backdoor); }
  [[nodiscard]] std::optional<Health> health(const std::string& check) const {
    return health_on(*backdoor, check);
  }

  mocks::FakeAgent fake;
  std::unique_ptr<Agent> connection = fake.connect();
  std::unique_ptr<Agent> backdoor = fake.backdoor();
  EventRecord events;
  Engine engine;

 private:
  static SyncOptions completed(SyncOptions options) {
    options.owner = "me";
    options.seed = 1;
    return options;
  }
};

inline Fault always(Fault fault) {
  fault.times = Fault::until_cleared;
  return fault;
}

}  // namespace consul_sync::testing
