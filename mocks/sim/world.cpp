#include "sim/world.h"

#include <algorithm>
#include <utility>

#include "model/marks.h"
#include "sim/convergence.h"
#include "sim/script.h"

namespace consul_sync::mocks {
namespace {

using namespace std::chrono_literals;

// The longest chain: a lease of 90 s lapses and its service is reaped, which frees an ID; a pass finds that,
// and registers a successor; and its predecessor is evicted. Each reaping takes up to 90 s, and a pass 30 s
// to come.
constexpr Duration convergence_bound = 6min;
constexpr Duration quiet_spell = 65s;

void expect_equal(const char* what, const std::vector<std::string>& found,
                  const std::vector<std::string>& expected) {
  if (found == expected) return;
  throw Broken{printable(fmt::format("expected the {} [{}], and found [{}]", what, fmt::join(expected, " "),
                                     fmt::join(found, " ")))};
}

}  // namespace

World::World(const step::UseAgent& choice, Tally& tally, Trace trace)
    : tally_(tally),
      trace_(std::move(trace)),
      agent_({.profile = choice.profile,
              .management_token = Secret{choice.acls ? "management" : ""},
              .probe_result = Health::passing}),
      core_(Core::of(agent_)),
      operator_(agent_.backdoor()) {
  core_->on_request = [this](const Call& call, int status, const auto& fault) {
    note_request(call, status, fault);
  };
}

Host& World::host(const std::string& owner) {
  return hosts_.try_emplace(owner, owner, agent_, moments_, [this] { after_call(); }).first->second;
}

void World::take(const Step& next) {
  if (next.after_calls > 0) return put_off_.push_back(next);
  act(next);
}

void World::act(const Step& next) {
  ++tally_.steps[next.verb()];
  if (trace_) trace_(format_scenario({next}));
  core_->catch_up();
  std::visit([this](const auto& action) { on(action); }, next.action);
}

void World::after_call() {
  for (auto& waiting : put_off_) {
    if (--waiting.after_calls > 0) continue;
    ++tally_.steps_within_requests;
    act(waiting);
  }
  std::erase_if(put_off_, [](const Step& waiting) { return waiting.after_calls == 0; });
}

void World::note_request(const Call& call, int status, const std::optional<Fault>& fault) {
  ++tally_.requests;
  if (trace_) {
    trace_(fmt::format("  {:8.3f}s {} {}: {} {}\n",
                       std::chrono::duration<double>{agent_.clock().now().time_since_epoch()}.count(),
                       word_for(call.operation), printable(call.id), status,
                       fault ? word_for(fault->kind) : ""));
  }
  if (fault) {
    const bool redirects = fault->kind == Fault::Kind::status && status / 100 == 3;
    ++tally_.faults[redirects ? "redirect" : word_for(fault->kind)];
  }
  if (!is_write(call.operation) || call.operation == Operation::update_check) return;
  writes_.push_back({call.operation, std::string{call.name}, status});
}

void World::run_for(Duration duration) {
  constexpr int most_ticks_in_an_instant = 10'000;
  auto& clock = agent_.clock();
  const auto end = clock.now() + duration;
  for (int ticks = 0;; ++ticks) {
    if (ticks > most_ticks_in_an_instant) throw Broken{"a reconciler is busy for ever, with no time passing"};
    const auto before = clock.now();
    bool worked = false;
    auto due = TimePoint::max();
    for (auto& [owner, each] : hosts_) {
      worked |= each.tick();
      if (!worked && each.reconciler() != nullptr) due = std::min(due, each.reconciler()->next_due());
    }
    // Slow answers can keep a reconciler busy past the end.
    if (clock.now() > end || (!worked && due > end)) break;
    if (!worked) clock.advance(std::max(due, before) - before);
    if (clock.now() > before) ticks = 0;
  }
  clock.advance(std::max(end, clock.now()) - clock.now());
  core_->catch_up();
}

void World::on(const step::Converge& converge) {
  put_off_.clear();
  agent_.clear_faults();
  if (!converge.despite.empty()) {
    agent_.inject({.operations = {Operation::register_service, Operation::deregister_service},
                   .subject = converge.despite,
                   .times = Fault::until_cleared});
  }
  agent_.set_servers(FakeAgent::Servers::in_step);
  if (!agent_running_) on(step::RestartAgent{FakeAgent::Data::kept});
  for (const auto& endpoint : std::set{probed_}) on(step::SetProbe{endpoint, Health::passing});
  for (auto& [owner, each] : hosts_) {
    if (each.reconciler() == nullptr) each.start(each.lease());
    each.withdraw_refused();
    each.restored();
  }
  run_for(convergence_bound);
  for (const auto& [owner, each] : hosts_) expect_converged(each, node(), converge.despite);
  if (!converge.despite.empty()) return;
  writes_.clear();
  run_for(quiet_spell);
  if (!writes_.empty())
    throw Broken{fmt::format("a {} was sent after convergence", word_for(writes_.front().operation))};
}

void World::on(const step::Report& report) {
  // A report on a check that is not declared is refused, and that is all.
  if (auto* reconciler = host(report.owner).reconciler()) {
    (void)reconciler->update_ttl(report.workload, report.check, report.health, "");
  }
}

void World::on(const step::Resync& resync) {
  if (auto* reconciler = host(resync.owner).reconciler()) reconciler->resync();
}

void World::on(const step::NewToken& renewal) {
  if (auto* reconciler = host(renewal.owner).reconciler()) reconciler->token_changed();
}

void World::on(const step::StopAgent& /*stop*/) {
  agent_.stop();
  agent_running_ = false;
}

void World::on(const step::RestartAgent& restart) {
  tell_referees_of_drift();
  agent_.restart(restart.data);
  agent_running_ = true;
  ++tally_.faults[restart.data == FakeAgent::Data::kept ? "restart with data" : "restart without data"];
}

void World::on(const step::SetProbe& probe) {
  probed_.insert(probe.endpoint);
  agent_.set_probe_result(probe.endpoint, probe.health);
  agent_.set_probe_result(url_of(probe.endpoint), probe.health);
}

// Drift that the agent refuses, or that names nothing, just does not happen. That keeps a scenario valid when
// steps are taken out of it.

void World::tell_referees_of_drift() {
  for (auto& [owner, each] : hosts_) {
    if (auto* referee = each.referee()) referee->agent_drifted();
  }
}

Agent& World::as_operator() {
  tell_referees_of_drift();
  return *operator_;
}

const Service* World::find(const std::string& id_or_name) const {
  if (const auto* by_id = node().local.find_service(id_or_name)) return by_id;
  for (const auto& [id, held] : node().local.services()) {
    if (held.service->name == id_or_name) return held.service.get();
  }
  return nullptr;
}

void World::on(const step::Register& foreign) {
  auto service = to_service(foreign.service);
  if (!foreign.owner.empty()) service.meta[marks::owner_key] = foreign.owner;
  (void)as_operator().register_service(service);
}

void World::on(const step::Deregister& drift) {
  if (const auto* service = find(drift.service))
    (void)as_operator().deregister_service(ServiceId{service->id}, {});
}

void World::on(const step::Retag& drift) {
  const auto* held = find(drift.service);
  if (held == nullptr) return;
  if (held->enable_tag_override) return agent_.set_catalog_tags(held->id, drift.tags);
  auto service = *held;
  service.tags = drift.tags;
  (void)as_operator().register_service(service);
}

void World::on(const step::AddCheck& drift) {
  const Check check{.name = drift.id, .probe = TtlProbe{24h}, .initial_status = Health::passing};
  if (const auto* service = find(drift.service)) (void)as_operator().register_check(service->id, check, {});
}

void World::on(const step::DropCheck& drift) {
  if (!is_maintenance(drift.id)) (void)as_operator().deregister_check(drift.id, {});
}

void World::on(const step::Maintenance& drift) {
  const auto* service = find(drift.service);
  const auto reason = drift.on ? std::optional<std::string>{"by an operator"} : std::nullopt;
  if (service == nullptr || !as_operator().set_maintenance(service->id, reason, {}) || drift.on) return;
  for (auto& [owner, each] : hosts_) {
    if (auto* referee = each.referee()) referee->operator_ended_maintenance(service->id);
  }
}

void World::on(const step::ExpectServices& expected) const {
  std::vector<std::string> found;
  for (const auto& [id, held] : node().local.services()) found.push_back(held.service->name);
  auto names = expected.names;
  std::ranges::sort(found);
  std::ranges::sort(names);
  expect_equal("services", found, names);
}

void World::on(const step::ExpectService& expected) {
  const auto* service = find(expected.service);
  if (service == nullptr) throw Broken{"there is no service " + in_quotes(expected.service)};
  if (!expected.tags.empty()) expect_equal("tags", service->tags, expected.tags);
  if (const auto health = node().local.health_of(service->id); expected.health.value_or(health) != health) {
    throw Broken{fmt::format("{} is {}", in_quotes(expected.service), word_for(health))};
  }
  if (const bool is_in = in_maintenance(node().local, service->id);
      expected.maintenance.value_or(is_in) != is_in) {
    throw Broken{fmt::format("{} is {} maintenance", in_quotes(expected.service), is_in ? "in" : "not in")};
  }
}

void World::on(const step::ExpectWrites& expected) {
  std::vector<std::string> found;
  for (const auto& write : std::exchange(writes_, {})) {
    auto& text = found.emplace_back(word_for(write.operation));
    if (write.operation == Operation::register_service) text += ':' + write.subject;
    if (write.status != 200) text += ':' + std::to_string(write.status);
  }
  expect_equal("writes", found, expected.writes);
}

}  // namespace consul_sync::mocks
