#include "sim/simulation.h"

#include <algorithm>
#include <utility>

#include "model/check_names.h"
#include "model/marks.h"
#include "sim/convergence.h"
#include "sim/scenario_file.h"

namespace consul_sync::mocks {
namespace {

using namespace std::chrono_literals;

// Convergence takes longest like this: a lease of 90 s lapses and Consul reaps its service, which frees an
// ID; a list finds that, and a successor is registered; and then its predecessor is evicted. Each reaping
// takes up to 90 s, and the list comes within 30 s.
constexpr Duration convergence_bound = 6min;
// After convergence, nothing may be written for this long. It covers the agent's own sync with the catalog.
constexpr Duration quiet_period = 65s;
constexpr Duration request_deadline = 10s;

bool is_slow_write(const Call& call, const Fault& fault) {
  using enum Fault::Kind;
  return (call.operation == Operation::register_service || call.operation == Operation::deregister_service) &&
         (fault.kind == delay || fault.kind == drip || fault.kind == drop_before || fault.kind == drop_after);
}

void expect_equal(const char* what, const std::vector<std::string>& found,
                  const std::vector<std::string>& expected) {
  if (found == expected) return;
  throw Violation{printable(fmt::format("expected the {} [{}], and found [{}]", what,
                                        fmt::join(expected, " "), fmt::join(found, " ")))};
}

}  // namespace

Simulation::Simulation(const step::UseAgent& choice, Statistics& statistics, Trace trace)
    : statistics_(statistics),
      trace_(std::move(trace)),
      environment_({.profile = choice.profile,
                    .management_token = Secret{choice.acls ? "management" : ""},
                    .probe_result = Health::passing}),
      agent_(environment_.agent),
      operator_(agent_.backdoor()) {
  environment_.after_call = [this] { after_call(); };
  environment_.core->on_request = [this](const Call& call, int status, const auto& fault) {
    note_request(call, status, fault);
  };
}

SimulatedOwner& Simulation::owner(const std::string& name) {
  return owners_.try_emplace(name, name, environment_).first->second;
}

void Simulation::take(const Step& next) {
  if (next.after_calls > 0) return deferred_.push_back(next);
  act(next);
}

void Simulation::act(const Step& next) {
  ++statistics_.steps[next.verb()];
  statistics_.steps_among_concurrent_requests += std::ranges::any_of(owners_, [](const auto& each) {
    return each.second.process() != nullptr && each.second.process()->unfinished() > 1;
  });
  if (trace_) trace_(format_scenario({next}));
  environment_.core->catch_up();
  std::visit([this](const auto& action) { on(action); }, next.action);
}

void Simulation::after_call() {
  for (auto& waiting : deferred_) {
    if (--waiting.after_calls > 0) continue;
    ++statistics_.steps_within_requests;
    act(waiting);
  }
  std::erase_if(deferred_, [](const Step& waiting) { return waiting.after_calls == 0; });
}

void Simulation::note_request(const Call& call, int status, const std::optional<Fault>& fault) {
  ++statistics_.requests;
  if (trace_) {
    trace_(fmt::format("  {:8.3f}s {} {}: {} {}\n",
                       std::chrono::duration<double>{agent_.clock().now().time_since_epoch()}.count(),
                       word_for(call.operation), printable(call.id), status,
                       fault ? word_for(fault->kind) : ""));
  }
  if (fault) {
    const bool redirects = fault->kind == Fault::Kind::status && status / 100 == 3;
    ++statistics_.faults[redirects ? "redirect" : word_for(fault->kind)];
    const auto now = environment_.now();
    if (is_slow_write(call, *fault)) {
      environment_.disturbances.add_slow_write(std::string{call.id}, now, now + request_deadline);
    } else {
      environment_.disturbances.add(now + request_deadline);
    }
  }
  if (!is_write(call.operation) || call.operation == Operation::update_check) return;
  writes_.push_back({call.operation, std::string{call.name}, status});
}

void Simulation::run_for(Duration duration) {
  constexpr int most_rounds_in_an_instant = 10'000;
  const auto end = environment_.now() + duration;
  for (int rounds = 0;; ++rounds) {
    if (rounds > most_rounds_in_an_instant)
      throw Violation{"a process is busy for ever, with no time passing"};
    const auto before = environment_.now();
    bool worked = false;
    for (auto& [name, each] : owners_) worked |= each.work();
    // A process that blocks on a late reply can take the clock past the end.
    if (environment_.now() > end) return environment_.core->catch_up();
    if (!worked) {
      auto due = TimePoint::max();
      for (const auto& [name, each] : owners_) due = std::min(due, each.next_due());
      move_clock_to(std::min(due, end));
      if (due > end) return;
    }
    if (environment_.now() > before) rounds = 0;
  }
}

void Simulation::move_clock_to(TimePoint time) {
  if (time <= environment_.now()) return environment_.core->catch_up();
  agent_.clock().advance(time - environment_.now());
  environment_.core->catch_up();
  if (!environment_.agent_is_running || node().servers != FakeAgent::Servers::in_step) {
    environment_.disturbances.add(time);
  }
  // An agent with no servers refuses a token that is new to it, and a refused write waits long for its retry.
  if (node().acl.is_on() && node().servers == FakeAgent::Servers::absent) {
    environment_.disturbances.add(time + longest_retry_wait);
  }
  if (environment_.agent_is_running) environment_.role_bound.judge(node().local, time);
  for (const auto& [name, each] : owners_) each.expect_on_time();
}

void Simulation::on(const step::Converge& converge) {
  deferred_.clear();
  agent_.clear_faults();
  if (!converge.despite.empty()) {
    agent_.inject({.operations = {Operation::register_service, Operation::deregister_service},
                   .subject = converge.despite,
                   .times = Fault::until_cleared});
  }
  on(step::SetServers{FakeAgent::Servers::in_step});
  if (!environment_.agent_is_running) on(step::RestartAgent{FakeAgent::Data::kept});
  for (const auto& endpoint : std::set{probed_endpoints_}) on(step::SetProbe{endpoint, Health::passing});
  auto resumed = environment_.now();
  for (auto& [name, each] : owners_) {
    if (each.is_retired()) continue;
    each.recover();
    resumed = std::max(resumed, each.process()->paused_until());
  }
  run_for(resumed - environment_.now() + convergence_bound);
  for (const auto& [name, each] : owners_) {
    if (each.is_retired()) continue;
    const auto& process = *each.process();
    const auto statuses = process.registrar().status();
    expect_converged({.declarations = each.declarations(),
                      .checker = process.checker(),
                      .statuses = &statuses,
                      .lease = process.settings().lease,
                      .exempt_name = converge.despite},
                     environment_);
  }
  if (!converge.despite.empty()) return;
  writes_.clear();
  run_for(quiet_period);
  if (!writes_.empty()) {
    throw Violation{fmt::format("a {} was sent after convergence", word_for(writes_.front().operation))};
  }
}

// Two live owners would fight over the services, so adopting from an owner presumes that it has stopped.
void Simulation::retire(const Adoption& adoption, const std::string& adopter) {
  if (!adoption.from.empty() && adoption.from != adopter) owner(adoption.from).retire();
}

void Simulation::on(const step::Start& start) {
  retire(start.adoption, start.owner);
  owner(start.owner).start(start);
}

void Simulation::run_command(const std::string& name, const Command& command, std::optional<int> calls) {
  retire(command.adoption, name);
  owner(name).run_command(command, calls.value_or(Request::all_calls));
}

void Simulation::on(const step::Crash& crash) {
  if (auto* process = owner(crash.owner).process()) process->crash();
}

void Simulation::on(const step::Pause& pause) {
  if (auto* process = owner(pause.owner).process()) process->pause(pause.length);
}

void Simulation::on(const step::HoldRemovals& hold) {
  if (auto* process = owner(hold.owner).process()) process->hold_removals(hold.length);
}

void Simulation::on(const step::StallProbes& stall) {
  if (auto* process = owner(stall.owner).process()) process->stall_probes(stall.length);
}

void Simulation::on(const step::Lag& lag) {
  if (auto* process = owner(lag.owner).process()) process->lag(lag.each, lag.calls);
}

void Simulation::on(const step::Report& report) {
  // A report on a check that is not declared is refused, which is no failure of the run.
  if (auto* process = owner(report.owner).process()) {
    auto& registrar = process->registrar();
    std::vector<CheckId> checks;
    for (const auto& service : registrar.services(report.workload)) {
      for (const auto& check : checks_named(report.check, service)) checks.push_back(check.check->id);
    }
    if (checks.empty()) checks.emplace_back(report.check);
    for (const auto& check : checks)
      (void)registrar.update_ttl(report.workload, check.str(), report.health, "");
  }
}

void Simulation::on(const step::Resync& resync) {
  if (auto* process = owner(resync.owner).process()) process->registrar().resync();
}

void Simulation::on(const step::SetServers& servers) {
  if (servers.state != node().servers) note_operator_change();
  agent_.set_servers(servers.state);
}

void Simulation::on(const step::StopAgent& /*stop*/) {
  agent_.stop();
  environment_.disturbances.add(environment_.now());
  environment_.agent_is_running = false;
}

void Simulation::on(const step::RestartAgent& restart) {
  note_operator_change();
  agent_.restart(restart.data);
  environment_.role_bound.agent_restarted(environment_.now());
  environment_.agent_is_running = true;
  ++statistics_.faults[restart.data == FakeAgent::Data::kept ? "restart with data" : "restart without data"];
}

void Simulation::on(const step::SetProbe& probe) {
  probed_endpoints_.insert(probe.endpoint);
  agent_.set_probe_result(probe.endpoint, probe.health);
  agent_.set_probe_result(url_of(probe.endpoint), probe.health);
}

void Simulation::on(const step::SetRole& role) {
  environment_.true_roles.erase(role.role);
  if (role.on) environment_.true_roles.insert(role.role);
}

// An operator's change that the agent refuses, or that names nothing, has no effect. That keeps a scenario
// valid when steps are taken out of it.

void Simulation::note_operator_change() {
  ++environment_.writes;
  environment_.disturbances.add(environment_.now());
}

Agent& Simulation::as_operator() {
  note_operator_change();
  return *operator_;
}

const Service* Simulation::find(const std::string& id_or_name) const {
  if (const auto* by_id = node().local.find_service(id_or_name)) return by_id;
  for (const auto& [id, held] : node().local.services()) {
    if (held.service->name == id_or_name) return held.service.get();
  }
  return nullptr;
}

void Simulation::on(const step::Register& foreign) {
  auto service = to_service(foreign.owner, foreign.service);
  if (!foreign.owner.empty()) service.meta[marks::owner_key] = foreign.owner;
  (void)as_operator().register_service(service);
}

void Simulation::on(const step::Deregister& drift) {
  if (const auto* service = find(drift.service))
    (void)as_operator().deregister_service(ServiceId{service->id}, {});
}

void Simulation::on(const step::Retag& drift) {
  const auto* held = find(drift.service);
  if (held == nullptr) return;
  if (held->enable_tag_override) return agent_.set_catalog_tags(held->id, drift.tags);
  auto service = *held;
  service.tags = drift.tags;
  (void)as_operator().register_service(service);
}

void Simulation::on(const step::AddCheck& drift) {
  const Check check{.name = drift.id, .probe = TtlProbe{24h}, .initial_status = Health::passing};
  if (const auto* service = find(drift.service)) (void)as_operator().register_check(service->id, check, {});
}

void Simulation::on(const step::DropCheck& drift) {
  if (const auto* check = node().local.find_check(drift.id))
    environment_.role_bound.operator_dropped_check_of(check->state.service);
  if (is_maintenance(drift.id) || !as_operator().deregister_check(drift.id, {})) return;
  environment_.role_bound.time_passed(node().local, environment_.now());
  for (const auto& [id, held] : node().local.services()) {
    if (eviction_check_id(id) == drift.id)
      environment_.token_left_by_removal.insert_or_assign(id, held.token);
  }
}

void Simulation::on(const step::Maintenance& drift) {
  const auto* service = find(drift.service);
  const auto reason = drift.on ? std::optional<std::string>{"by an operator"} : std::nullopt;
  if (service == nullptr || !as_operator().set_maintenance(service->id, reason, {}) || drift.on) return;
  for (auto& [name, each] : owners_) each.operator_ended_maintenance(service->id);
}

void Simulation::on(const step::ExpectServices& expected) const {
  std::vector<std::string> found;
  for (const auto& [id, held] : node().local.services()) found.push_back(held.service->name);
  auto names = expected.names;
  std::ranges::sort(found);
  std::ranges::sort(names);
  expect_equal("services", found, names);
}

void Simulation::on(const step::ExpectService& expected) {
  const auto* service = find(expected.service);
  if (service == nullptr) throw Violation{"there is no service " + in_quotes(expected.service)};
  if (!expected.tags.empty()) expect_equal("tags", service->tags, expected.tags);
  if (const auto health = node().local.health_of(service->id); expected.health.value_or(health) != health) {
    throw Violation{fmt::format("{} is {}", in_quotes(expected.service), word_for(health))};
  }
  if (const bool is_in = in_maintenance(node().local, service->id);
      expected.maintenance.value_or(is_in) != is_in) {
    throw Violation{
        fmt::format("{} is {} maintenance", in_quotes(expected.service), is_in ? "in" : "not in")};
  }
}

void Simulation::on(const step::ExpectWrites& expected) {
  std::vector<std::string> found;
  for (const auto& write : std::exchange(writes_, {})) {
    auto& text = found.emplace_back(word_for(write.operation));
    if (write.operation == Operation::register_service) text += ':' + write.subject;
    if (write.status != 200) text += ':' + std::to_string(write.status);
  }
  expect_equal("writes", found, expected.writes);
}

}  // namespace consul_sync::mocks
