#include "source/background_source.h"

#include <future>
#include <stdexcept>

#include <doctest/doctest.h>

#include "daemon/liveness.h"
#include "support/eventually.h"

namespace consul_sync::source {
namespace {

using namespace std::chrono_literals;

/// A source whose one update is whatever the test puts into a promise. Its first poll blocks until then.
class PromisedSource final : public Source {
 public:
  explicit PromisedSource(std::future<SourceUpdate> update) : update_(std::move(update)) {}

  [[nodiscard]] Wakeup wakeup() const override { return {}; }
  std::optional<SourceUpdate> poll(TimePoint /*now*/) override {
    return update_.valid() ? std::optional{update_.get()} : std::nullopt;
  }
  void reload() override {}

 private:
  std::future<SourceUpdate> update_;
};

struct BlockedSource {
  /// Polls as if this much more time had passed, until there is an update.
  SourceUpdate next_update(Duration later) {
    std::optional<SourceUpdate> update;
    REQUIRE(testing::eventually(
        [&] { return (update = source.poll(TimePoint::clock::now() + later)).has_value(); }));
    return *update;
  }

  std::promise<SourceUpdate> promise;
  BackgroundSource source{std::make_unique<PromisedSource>(promise.get_future()), "input"};
};

TEST_CASE_FIXTURE(BlockedSource, "a source that blocks does not block its owner, and is reported once") {
  CHECK_FALSE(source.poll(TimePoint::clock::now()));
  const auto stalled = next_update(10s);
  CHECK(stalled.problems.contains("input"));
  CHECK_FALSE(stalled.complete);
  CHECK_FALSE(source.poll(TimePoint::clock::now() + 1h));

  promise.set_value({.gone = {"a"}, .complete = true});
  const auto update = next_update(1h);
  CHECK(update.gone == std::vector<UnitId>{"a"});
  CHECK(update.problems.empty());
}

TEST_CASE_FIXTURE(BlockedSource, "an exception on a source's thread reaches its owner") {
  promise.set_exception(std::make_exception_ptr(std::runtime_error{"broken"}));
  CHECK_THROWS_WITH(next_update({}), "broken");
}

TEST_CASE("the main loop is alive while it waits, and for five seconds of any work") {
  daemon::Liveness liveness;
  const TimePoint start;
  liveness.start_work(start);
  CHECK(liveness.is_alive(start + 4s));
  CHECK_FALSE(liveness.is_alive(start + 5s));
  liveness.start_waiting();
  CHECK(liveness.is_alive(start + 24h));
}

}  // namespace
}  // namespace consul_sync::source
