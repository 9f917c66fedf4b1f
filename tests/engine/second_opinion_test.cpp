#include "engine/second_opinion.h"

#include <doctest/doctest.h>

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

/// Two processes that probe one check, and exchange their notes, once a second.
struct TwoProbers {
  enum class Standby { alive, silent, gone };

  void pass(Duration span, Health by_writer, Health by_standby, Standby state = Standby::alive) {
    for (; span > 0s; span -= 1s) {
      now += 1s;
      take(writer->add("c", {"db", "key", by_writer, "", now + 32s}));
      if (state == Standby::alive) {
        standby->add("c", {"db", "key", by_standby, "", now + 32s});
        note.results = standby->hear_writer(writer->findings(), now);
      }
      const StandbyReport report{state == Standby::gone ? std::nullopt : std::optional{note},
                                 state == Standby::alive};
      for (const auto& verdict : writer->hear_standby(report, now)) take(verdict);
    }
  }

  void take(const SecondOpinion::Verdict& verdict) {
    status = verdict.health.value_or(status);
    was_critical |= verdict.health == Health::critical;
  }

  static bool probes_all(const ServiceId& /*service*/, const CheckId& /*check*/) { return true; }

  SecondOpinion first{probes_all};
  SecondOpinion second{probes_all};
  SecondOpinion* writer{&first};
  SecondOpinion* standby{&second};
  StandbyNote note;
  TimePoint now;
  Health status{Health::critical};
  bool was_critical{};
};

constexpr auto up = Health::passing;
constexpr auto down = Health::critical;

TEST_CASE("a check that only one process fails stays passing, and both know of the dispute") {
  for (const bool writer_fails : {true, false}) {
    CAPTURE(writer_fails);
    TwoProbers pair;
    pair.pass(3s, up, up);
    CHECK(pair.writer->findings().empty());
    CHECK(pair.note.results.empty());

    pair.pass(5min, writer_fails ? down : up, writer_fails ? up : down);
    CHECK_FALSE(pair.was_critical);
    for (auto* process : {pair.writer, pair.standby}) {
      REQUIRE(process->disputed().size() == 1);
      CHECK(process->disputed()[0].writer_fails == writer_fails);
      CHECK(process->take_new_disputes().size() == 1);
      CHECK(process->take_new_disputes().empty());
    }

    pair.pass(1s, down, down);
    CHECK(pair.status == down);
    CHECK(pair.writer->disputed().empty());
  }
}

TEST_CASE("results that differ only because of their timing are no dispute") {
  TwoProbers pair;
  pair.pass(3s, up, up);
  pair.pass(2s, down, up);
  pair.pass(3s, down, down);
  pair.pass(2s, down, up);
  CHECK(pair.status == down);
  CHECK(pair.writer->disputed().empty());
}

TEST_CASE("a service that only the standby reaches recovers") {
  TwoProbers pair;
  pair.pass(30s, down, down);
  pair.pass(3s, down, Health::warning);
  CHECK(pair.status == Health::warning);
}

TEST_CASE("a silent or dead standby delays a failure by a bounded time, and a missing one not at all") {
  using enum TwoProbers::Standby;
  for (const auto& [before, state] : {std::pair{up, silent}, {down, silent}, {down, gone}}) {
    TwoProbers pair;
    pair.pass(3s, up, up);
    pair.pass(10s, before, up);
    pair.pass(SecondOpinion::patience - 1s, down, up, state);
    CHECK_FALSE(pair.was_critical);
    pair.pass(1s, down, up, state);
    CHECK(pair.status == down);
  }
  TwoProbers alone;
  alone.pass(3s, up, up, gone);
  CHECK(alone.writer->add("c", {"db", "key", down, "", alone.now}).health == down);
}

TEST_CASE("a standby that cannot reach a service keeps it passing while the writer restarts") {
  TwoProbers pair;
  pair.pass(10s, up, down);
  std::swap(pair.writer, pair.standby);
  pair.note = {};
  pair.pass(5s, down, up, TwoProbers::Standby::gone);
  pair.pass(1min, down, up);
  CHECK_FALSE(pair.was_critical);
}

TEST_CASE("the standby's pass of an earlier declaration gives an edited service no health") {
  TwoProbers pair;
  pair.pass(10s, down, up);
  const Service edited{.name = "db", .checks = {{.id = "c"}}, .id = "db"};
  pair.writer->declared(edited);
  const auto key = check_key(edited, "c");
  CHECK(pair.writer->findings().contains(key));
  for (int i = 0; i < 3; ++i) CHECK_FALSE(pair.writer->add("c", {"db", key, down, "", pair.now}).health);
}

TEST_CASE("a standby has no vote on a check that it declares otherwise, or whose result is old") {
  SecondOpinion standby{TwoProbers::probes_all};
  const TimePoint start;
  standby.add("c", {"db", "key", up, "", start + 32s});
  CHECK(standby.hear_writer({{"another key", WriterNote::Finding::fails}}, start).empty());
  CHECK(standby.hear_writer({{"key", WriterNote::Finding::fails}}, start).size() == 1);
  CHECK(standby.hear_writer({{"key", WriterNote::Finding::fails}}, start + 32s).empty());
}

}  // namespace
}  // namespace consul_sync::testing
