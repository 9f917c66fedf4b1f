// What every `Target` must do. A new target gets a row in `targets_on`.

#include <array>
#include <atomic>

#include "model/ids.h"
#include "model/registration.h"
#include "support/eventually.h"
#include "support/real_consul.h"
#include "support/samples.h"
#include "target/agent/agent_target.h"
#include "target/catalog/catalog_target.h"

namespace consul_sync::testing {
namespace {

std::array<std::unique_ptr<Target>, 2> targets_on(const RealConsul& consul) {
  return {std::make_unique<AgentTarget>(connect(consul.config())),
          std::make_unique<catalog::CatalogTarget>(catalog::over_http(consul.config()),
                                                   catalog::CatalogTarget::Settings{.ownership = {"me"}})};
}

Service service_for(const Traits& traits, const std::string& name) {
  Service service{.name = name, .port = 80, .checks = {ttl_check("up")}};
  if (traits.holds_external_services) {
    service.node = ExternalNode{"elsewhere", "192.0.2.1"};
    service.checks = {tcp_check("up")};
  }
  return must(resolve({"w", {service}}, "me")).at(0).service;
}

Outcomes write(Target& target, const std::vector<Action>& actions) {
  std::vector<const Action*> pointers;
  pointers.reserve(actions.size());
  for (const auto& action : actions) pointers.push_back(&action);
  return target.write(pointers);
}

/// Waits until what the target publishes meets the condition.
bool publishes(Target& target, const std::function<bool(const Observed&)>& condition) {
  return eventually([&] {
    const auto published = target.published(must(observe(target)));
    return published && condition(*published);
  });
}

class Heard final : public TargetListener {
 public:
  NodeName node() override { return {}; }
  void resync() override { ++resyncs; }
  void watch_fired() override { ++resyncs; }
  void set_watching(const Result<>& state) override { is_watching = state.has_value(); }
  void set_writer(WriterStatus /*status*/, const std::optional<std::string>& session) override {
    is_writer = session.has_value();
  }
  void post(Event /*event*/) override {}
  Fitness fitness() override { return {true, true}; }
  WriterNote note_as_writer(const StandbyReport& /*standby*/) override { return {}; }
  StandbyNote note_as_standby(const std::optional<WriterNote>& /*writer*/) override { return {}; }

  std::atomic<int> resyncs;
  std::atomic<bool> is_watching;
  std::atomic<bool> is_writer;
};

REAL_CONSUL_TEST("each target lists and publishes what was written, reported and removed") {
  const RealConsul consul;
  for (const auto& target : targets_on(consul)) {
    CAPTURE(target->traits().name);
    const auto web = service_for(target->traits(), "web");
    const auto db = service_for(target->traits(), "db");
    CHECK(must(observe(*target)).services().empty());
    const auto written = write(*target, {Register{web}, Register{db}});
    REQUIRE(written.size() == 2);
    for (const auto& outcome : written) must(outcome);
    CHECK(must(observe(*target)).services().size() == 2);

    const std::vector<CheckResult> results{{"unknown", Health::passing}, {web.checks[0].id, Health::warning}};
    const auto reported = target->report(results);
    CHECK_FALSE(reported.at(0).has_value());
    must(reported.at(1));
    must(target->set_maintenance(db, "a reason"));
    CHECK(publishes(*target, [&](const Observed& seen) {
      const auto* check = seen.find_check(web.checks[0].id);
      return check != nullptr && check->health == Health::warning &&
             seen.find_check(maintenance_check_id(db.id)) != nullptr;
    }));

    must(write(*target, {Remove{*must(observe(*target)).find(db.id)}}).at(0));
    CHECK(publishes(*target, [&](const Observed& seen) {
      return seen.find(db.id) == nullptr && seen.find(web.id) != nullptr;
    }));

    target->cancel();
    CHECK(target->list({}).error().kind == Error::Kind::cancelled);
  }
}

REAL_CONSUL_TEST("a followed target either elects this process or reports changes, as its traits say") {
  const RealConsul consul;
  for (const auto& target : targets_on(consul)) {
    CAPTURE(target->traits().name);
    Heard heard;
    const auto follower = target->follow(heard, {.owner = "me"});
    const bool elects = target->traits().elects_writer;
    REQUIRE(eventually(
        [&] { return elects ? heard.is_writer.load() : heard.is_watching && heard.resyncs >= 2; }));
    CHECK(heard.is_writer == elects);

    const int before = heard.resyncs;
    must(observe(*target));
    must(write(*target, {Register{service_for(target->traits(), "web")}}).at(0));
    if (!elects) CHECK(eventually([&] { return heard.resyncs > before; }));
  }
}

}  // namespace
}  // namespace consul_sync::testing
