#include "sim/generator.h"

#include <iterator>
#include <utility>

// Random values are drawn inside braces or in separate statements, because C++ fixes the order of evaluation
// only there.

namespace consul_sync::mocks {

using namespace std::chrono_literals;

Generator::Generator(std::uint64_t seed, Roles roles)
    : Dice(seed),
      agent_{pick({Profile::v1_7, Profile::current}), one_in(3)},
      owners_(pick<std::size_t>({1, 1, 2, 2, 3})),
      chooses_ids_(one_in(2)),
      leases_(one_in(3)),
      concurrent_(!one_in(4)),
      watches_(one_in(3)),
      service_tokens_(agent_.acls && concurrent_ && !one_in(3)),
      adopts_(chooses_ids_ && one_in(3)),
      adopts_only_matching_(one_in(2)),
      instances_(one_in(3)),
      roles_(one_in(5) || roles == Roles::always),
      replica_successes_(pick({1, 3})),
      former_owners_steps_(one_in(8) ? 50 : 0) {
  mix_.insert(mix_.end(), 8, &Generator::declare);
  mix_.insert(mix_.end(), 3, &Generator::call_registrar);
  mix_.insert(mix_.end(), 2 + below(8), &Generator::pass_time);
  mix_.insert(mix_.end(), 4 + below(20), &Generator::tick);
  mix_.insert(mix_.end(), pick({0, 0, 1}), &Generator::hold_removals);
  mix_.insert(mix_.end(), instances_ ? below(3) : pick({0, 0, 0, 1}), &Generator::stop);
  mix_.insert(mix_.end(), roles_ ? 4 : 0, &Generator::change_role);
  // Deadlines are judged only while nothing but slow writes disturbs a process, so some runs have no other
  // fault.
  if (one_in(10)) {
    leases_ = one_in(2);
    mix_.insert(mix_.end(), 4, &Generator::pass_time);
    mix_.push_back(&Generator::slow_write);
    return;
  }
  for (const auto kind :
       {&Generator::fault, &Generator::disturb_agent, &Generator::crash, &Generator::register_foreign,
        &Generator::drift, &Generator::maintain, &Generator::change_health}) {
    mix_.insert(mix_.end(), below(4), kind);
  }
  for (const auto kind : {&Generator::delay_process, &Generator::run_command}) {
    mix_.insert(mix_.end(), pick({0, 0, 1, 2}), kind);
  }
  if (agent_.acls) mix_.insert(mix_.end(), below(3), &Generator::change_token);
}

std::string Generator::owner() {
  const auto index = below(owners_);
  return index == 0 && steps_ < former_owners_steps_ ? "former"
                                                     : std::string(1, static_cast<char>('a' + index));
}

Adoption Generator::adoption_of(const std::string& name) const {
  return {.unowned = adopts_ && !adopts_only_matching_,
          .from = name == "a" && former_owners_steps_ > 0 ? "former" : "",
          .matching = adopts_ && adopts_only_matching_};
}

step::Start Generator::start(const std::string& name) {
  return {name,
          leases_ ? pick<Duration>({0s, 12s, 45s, 90s}) : 0s,
          concurrent_ && (service_tokens_ || !one_in(10)),
          watches_,
          instances_ && !one_in(10),
          instances_ && one_in(2),
          adoption_of(name)};
}

// Returns one of the two newest tokens, or none, because a deleted token is never created again.
std::string Generator::token() {
  return service_tokens_ && !one_in(3) ? fmt::format("t{}", newest_token_ - pick({0, 1})) : "";
}

Step Generator::next(Simulation& simulation) {
  if (++steps_ == former_owners_steps_) return {start("a")};
  const auto name = owner();
  const auto& chosen = simulation.owner(name);
  if (chosen.process() == nullptr && one_in(3)) return {start(name)};
  if (chosen.process() != nullptr && !chosen.is_restored() && one_in(5)) {
    if (one_in(2)) return {step::Restore{{name, workload()}}};
    return {step::Restored{{name}}};
  }
  if (!simulation.agent_is_running() && one_in(4)) {
    return {step::RestartAgent{pick({FakeAgent::Data::kept, FakeAgent::Data::wiped})}};
  }
  Step made{(this->*mix_[below(mix_.size())])(simulation)};
  if (made.can_be_deferred() && one_in(6)) made.after_calls = pick({1, 1, 2, 3, 5});
  return made;
}

std::string Generator::tag() {
  return pick({"v1", "v2", "", "urlprefix-example.test/ redirect=302,https://example.test", "../..//%2F?#",
               "a,b \"c\"\\\n", "日本語\u00a0🙂"});
}

std::string Generator::service_on(const Simulation& simulation) {
  const auto& services = simulation.node().local.services();
  if (services.empty()) return "none";
  return std::next(services.begin(), static_cast<std::ptrdiff_t>(below(services.size())))->first.str();
}

CheckSpec Generator::check() {
  using enum CheckSpec::Type;
  CheckSpec spec{
      .type = pick({ttl, tcp, http}), .name = pick({"alive", "ready"}), .every = pick<Duration>({10s, 40s})};
  if (chooses_ids_ && one_in(3)) spec.id = pick({"c1", "c2", "c3"});
  if (one_in(4)) spec.status = Health::passing;
  // Nothing reports on a TTL check after the last step, so one that reaps its service would never converge.
  if (spec.type != ttl && one_in(5)) spec.reap = 1min;
  return spec;
}

ServiceSpec Generator::service() {
  ServiceSpec spec{
      .name = pick({"web", "db"}), .port = pick({80, 81}), .sidecar = one_in(8), .token = token()};
  if (chooses_ids_ && one_in(2)) spec.id = chosen_id();
  if (!one_in(3)) spec.checks.push_back(check());
  if (roles_ && !one_in(3)) spec.roles = some_roles();
  while (one_in(2)) edit(spec);
  return spec;
}

std::vector<RoleSpec> Generator::some_roles() {
  std::vector<RoleSpec> made{{"primary"}, {"replica", replica_successes_}};
  made.resize(pick({0, 1, 2, 2}));
  return made;
}

void Generator::edit(ServiceSpec& spec) {
  if (roles_ && one_in(10)) {
    spec.roles = some_roles();
    return;
  }
  switch (below(service_tokens_ ? 16 : 14)) {
    case 0:
      spec.port = pick({80, 81, 82});
      break;
    case 1:
      spec.address = pick({"", "10.0.0.1", "::1"});
      break;
    case 2:
      spec.task = pick({"", "t1", "t2"});
      break;
    case 3:
      spec.version = pick({"", "1", "2"});
      break;
    case 4:
      spec.sidecar = !spec.sidecar && one_in(2);
      spec.sidecar_token = spec.sidecar ? token() : "";
      break;
    case 5:
      spec.tag_override = !spec.tag_override && spec.roles.empty() && one_in(2);
      break;
    case 6:
      spec.id = chooses_ids_ && one_in(2) ? chosen_id() : "";
      break;
    case 7:
      spec.name = pick({"web", "db"});
      break;
    case 8:
      spec.checks.resize(below(spec.checks.size() + 1));
      break;
    case 9:
      spec.checks.resize(below(std::min<std::size_t>(spec.checks.size(), 1) + 1));
      spec.checks.push_back(check());
      break;
    case 10:
      if (!spec.checks.empty()) {
        const auto id = spec.checks.front().id;
        spec.checks.front() = check();
        spec.checks.front().id = id;
      }
      break;
    case 14:
      spec.token = token();
      break;
    case 15:
      spec.sidecar_token = spec.sidecar ? token() : "";
      break;
    default:
      spec.tags = one_in(2) ? Tags{tag()} : Tags{tag(), tag()};
  }
}

Step::Action Generator::declare(Simulation& simulation) {
  step::Declare made{owner(), workload()};
  if (one_in(7)) return step::Remove{made.owner, made.workload, one_in(3)};
  const auto& workloads = simulation.owner(made.owner).declarations().workloads();
  if (const auto found = workloads.find(made.workload); found != workloads.end())
    made.services = found->second;

  auto& services = made.services;
  if (services.empty() || (services.size() == 1 && one_in(10))) {
    services.push_back(service());
  } else if (services.size() > 1 && one_in(4)) {
    services.erase(services.begin() + static_cast<std::ptrdiff_t>(below(services.size())));
  } else {
    edit(services[below(services.size())]);
  }
  if (one_in(50)) services.front().port = 70000;
  return made;
}

Step::Action Generator::call_registrar(Simulation& /*simulation*/) {
  if (one_in(10)) return step::NewToken{owner()};
  if (one_in(2)) return step::Resync{{owner()}};
  return step::Report{owner(), workload(), pick({"alive", "ready"}), health()};
}

Step::Action Generator::hold_removals(Simulation& /*simulation*/) {
  return step::HoldRemovals{owner(), pick<Duration>({0s, 500ms, 5s, 40s})};
}

Step::Action Generator::stop(Simulation& /*simulation*/) {
  return step::Stop{owner(), pick<Duration>({0s, 0s, 1s, 20s})};
}

Step::Action Generator::change_role(Simulation& /*simulation*/) {
  return step::SetRole{pick({"primary", "replica"}), !one_in(3)};
}

Step::Action Generator::pass_time(Simulation& /*simulation*/) {
  if (one_in(15)) return step::Stall{pick<Duration>({1s, 20s, 3min})};
  return step::Advance{pick<Duration>({0s, 0s, 0s, 100ms, 100ms, 1s, 1s, 5s, 11s, 35s})};
}

Step::Action Generator::tick(Simulation& /*simulation*/) {
  return step::Tick{owner(), pick({0, 0, 1, 1, 2, 9, 9}), call_limit()};
}

Step::Action Generator::slow_write(Simulation& /*simulation*/) {
  Fault made{.kind = pick({Fault::Kind::delay, Fault::Kind::drip, Fault::Kind::drop_before}),
             .operations = {Operation::register_service, Operation::deregister_service}};
  if (made.kind == Fault::Kind::delay) made.delay = pick<Duration>({5s, 9s});
  return step::Inject{made};
}

Step::Action Generator::delay_process(Simulation& /*simulation*/) {
  if (roles_ && one_in(2)) return step::StallProbes{owner(), pick<Duration>({11s, 40s, 5min})};
  if (one_in(3)) return step::Pause{owner(), pick<Duration>({1s, 20s, 2min})};
  return step::Lag{owner(), pick<Duration>({50ms, 1s, 4s, 9s}), pick({1, 2, 5})};
}

Step::Action Generator::change_token(Simulation& /*simulation*/) {
  if (!service_tokens_ || one_in(2)) return step::NewToken{owner(), true};
  return step::DeleteToken{owner(), fmt::format("t{}", newest_token_++ - 1)};
}

Step::Action Generator::run_command(Simulation& simulation) {
  const auto name = owner();
  if (one_in(8)) return step::Plan{{name, adoption_of(name), call_limit()}};
  if (one_in(4)) return step::Purge{name, one_in(2) ? service_on(simulation) : "", call_limit()};
  return step::Apply{{name, adoption_of(name), call_limit()}};
}

Step::Action Generator::fault(Simulation& /*simulation*/) {
  using enum Fault::Kind;
  using enum Operation;
  if (one_in(6)) return step::Heal{};
  Fault made{.kind = pick({status, status, status, delay, drop_before, drop_after, drop_after, half_apply,
                           garbage, drip}),
             .times = pick({1, 1, 1, 2, 5})};
  if (made.kind == status) made.status = pick({500, 500, 503, 429, 403, 400, 301, 307});
  if (made.kind == delay) made.delay = pick<Duration>({50ms, 3s, 1min});
  if (one_in(2)) {
    made.operations = {
        pick({list_services, list_checks, read_catalog, register_service, register_service,
              deregister_service, register_check, deregister_check, update_check, set_maintenance})};
  }
  if (one_in(6)) {
    made.subject = pick({"web", "db"});
    made.times = Fault::until_cleared;
  }
  return step::Inject{made};
}

Step::Action Generator::disturb_agent(Simulation& /*simulation*/) {
  using enum FakeAgent::Servers;
  if (one_in(2)) return step::SetServers{pick({in_step, in_step, lagging, absent})};
  if (one_in(3)) return step::StopAgent{};
  return step::RestartAgent{pick({FakeAgent::Data::kept, FakeAgent::Data::wiped})};
}

Step::Action Generator::crash(Simulation& simulation) {
  return one_in(2) ? step::Crash{{owner()}} : tick(simulation);
}

Step::Action Generator::register_foreign(Simulation& simulation) {
  step::Register made{{.name = pick({"web", "other"}), .port = 80}};
  if (one_in(4)) {
    // What an earlier run, or an older registrar, left under an ID that the agent may be unable to address.
    made.service.id = pick({"old/ redirect=302,https://example.test", "old/../x", "old\n", "old"});
    made.owner = one_in(3) ? "" : owner();
    return made;
  }
  made.service.id =
      one_in(8) ? service_on(simulation) : pick<std::string>({chosen_id(), "foreign", "y-sidecar-proxy"});
  if (one_in(2)) made.owner = "stranger";
  if (one_in(3)) made.service.checks = {{.name = "theirs", .id = pick({"c1", "theirs", ""})}};
  return made;
}

Step::Action Generator::drift(Simulation& simulation) {
  const auto& checks = simulation.node().local.checks();
  if (!checks.empty() && one_in(4)) {
    return step::DropCheck{
        std::next(checks.begin(), static_cast<std::ptrdiff_t>(below(checks.size())))->first.str()};
  }
  if (one_in(4)) return step::AddCheck{service_on(simulation), pick({"extra", "extra", "c2"})};
  if (one_in(2)) return step::Retag{service_on(simulation), {tag()}};
  return step::Deregister{{service_on(simulation)}};
}

Step::Action Generator::maintain(Simulation& simulation) {
  if (one_in(2)) return step::Drain{owner(), workload(), one_in(2)};
  return step::Maintenance{service_on(simulation), !one_in(3)};
}

Step::Action Generator::change_health(Simulation& /*simulation*/) {
  const auto* address = pick({"", "", "10.0.0.1", "::1"});
  return step::SetProbe{endpoint_of(address, pick({80, 81, 82})), pick({Health::critical, health()})};
}

}  // namespace consul_sync::mocks
