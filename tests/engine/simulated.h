#pragma once

#include <algorithm>
#include <utility>

#include "consul_sync/mocks/fake_agent.h"
#include "consul_sync/reconciler.h"
#include "runtime/syncing.h"

namespace consul_sync::testing {

using mocks::Fault;
using mocks::Operation;

/// A reconciler, a fake agent, and the clock between them.
struct Simulated {
  explicit Simulated(SyncOptions options = {}, mocks::FakeOptions fake_options = {})
      : fake(std::move(fake_options)), reconciler(completed(std::move(options))) {}

  /// Performs one request, if any is due.
  bool step() {
    const auto request = reconciler.next_request(fake.clock().now());
    if (!request) return false;
    const auto complete = (*request)(*connection);
    complete(fake.clock().now());
    return true;
  }

  /// Lets this much time pass, doing all that falls due.
  void run(Duration span = {}) {
    auto& clock = fake.clock();
    for (const auto end = clock.now() + span;;) {
      while (step()) continue;
      if (clock.now() >= end) return;
      REQUIRE(reconciler.next_due() > clock.now());
      clock.advance(std::min(reconciler.next_due(), end) - clock.now());
    }
  }

  /// Declares the workload, and leaves things quiet and the log empty.
  void establish(const Workload& workload) {
    must(reconciler.set(workload));
    run();
    pass();
    run(std::chrono::seconds{1});
    must(reconciler.synced(workload.id));
    fake.clear_requests();
  }

  /// A pass, as after a hint.
  void pass() {
    reconciler.resync();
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
  Reconciler reconciler;

 private:
  SyncOptions completed(SyncOptions options) {
    options.owner = "me";
    options.seed = 1;
    options.on_event = events.sink();
    return options;
  }
};

inline Fault always(Fault fault) {
  fault.times = Fault::until_cleared;
  return fault;
}

}  // namespace consul_sync::testing
