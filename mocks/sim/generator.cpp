#include "sim/generator.h"

#include <iterator>
#include <utility>

// Arguments are drawn inside braces or in statements of their own, since only those fix the order.

namespace consul_sync::mocks {

using namespace std::chrono_literals;

Generator::Generator(std::uint64_t seed)
    : random_(seed),
      agent_{pick({Profile::v1_7, Profile::current}), one_in(3)},
      owners_(pick<std::size_t>({1, 1, 2, 2, 3})),
      chooses_ids_(one_in(2)),
      leases_(one_in(3)) {
  mix_.insert(mix_.end(), 8, &Generator::declare);
  mix_.insert(mix_.end(), 3, &Generator::embed);
  mix_.insert(mix_.end(), 2 + below(8), &Generator::pass_time);
  mix_.insert(mix_.end(), 4 + below(16), &Generator::tick);
  for (const auto trouble :
       {&Generator::fault, &Generator::disturb_agent, &Generator::crash, &Generator::intrude,
        &Generator::drift, &Generator::maintain, &Generator::change_health}) {
    mix_.insert(mix_.end(), below(4), trouble);
  }
}

Step Generator::next(World& world) {
  const auto name = owner();
  const auto& host = world.host(name);
  if (host.reconciler() == nullptr && one_in(3)) {
    return {step::Start{name, leases_ ? pick<Duration>({0s, 45s, 90s}) : 0s}};
  }
  if (host.reconciler() != nullptr && !host.is_restored() && one_in(5)) {
    if (one_in(2)) return {step::Restore{{name, workload()}}};
    return {step::Restored{{name}}};
  }
  if (!world.agent_is_running() && one_in(4)) {
    return {step::RestartAgent{pick({FakeAgent::Data::kept, FakeAgent::Data::wiped})}};
  }
  Step made{(this->*mix_[below(mix_.size())])(world)};
  if (made.can_wait() && one_in(6)) made.after_calls = pick({1, 1, 2, 3, 5});
  return made;
}

std::string Generator::tag() {
  return pick({"v1", "v2", "", "urlprefix-example.test/ redirect=302,https://example.test", "../..//%2F?#",
               "a,b \"c\"\\\n", "日本語\u00a0🙂"});
}

std::string Generator::service_on(const World& world) {
  const auto& services = world.node().local.services();
  if (services.empty()) return "none";
  return std::next(services.begin(), static_cast<std::ptrdiff_t>(below(services.size())))->first.str();
}

CheckSpec Generator::check() {
  using enum CheckSpec::Type;
  CheckSpec spec{
      .type = pick({ttl, tcp, http}), .name = pick({"alive", "ready"}), .every = pick<Duration>({10s, 40s})};
  if (chooses_ids_ && one_in(3)) spec.id = pick({"c1", "c2", "c3"});
  if (one_in(4)) spec.status = Health::passing;
  // Nothing reports on a TTL once the run is over, so one that reaps its service would never come to rest.
  if (spec.type != ttl && one_in(5)) spec.reap = 1min;
  return spec;
}

ServiceSpec Generator::service() {
  ServiceSpec spec{.name = pick({"web", "db"}), .port = pick({80, 81}), .sidecar = one_in(8)};
  if (chooses_ids_ && one_in(2)) spec.id = chosen_id();
  if (!one_in(3)) spec.checks.push_back(check());
  while (one_in(2)) edit(spec);
  return spec;
}

void Generator::edit(ServiceSpec& spec) {
  switch (below(14)) {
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
      break;
    case 5:
      spec.tag_override = !spec.tag_override && one_in(2);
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
    default:
      spec.tags = one_in(2) ? Tags{tag()} : Tags{tag(), tag()};
  }
}

Step::Action Generator::declare(World& world) {
  step::Declare made{owner(), workload()};
  if (one_in(7)) return step::Remove{{made.owner, made.workload}};
  const auto& workloads = world.host(made.owner).intent().workloads();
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

Step::Action Generator::embed(World& /*world*/) {
  if (one_in(10)) return step::NewToken{{owner()}};
  if (one_in(2)) return step::Resync{{owner()}};
  return step::Report{owner(), workload(), pick({"alive", "ready"}), health()};
}

Step::Action Generator::pass_time(World& /*world*/) {
  if (one_in(15)) return step::Stall{pick<Duration>({1s, 20s, 3min})};
  return step::Advance{pick<Duration>({0s, 0s, 0s, 100ms, 100ms, 1s, 1s, 5s, 11s, 35s})};
}

Step::Action Generator::tick(World& /*world*/) { return step::Tick{{owner()}}; }

Step::Action Generator::fault(World& /*world*/) {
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

Step::Action Generator::disturb_agent(World& /*world*/) {
  using enum FakeAgent::Servers;
  if (one_in(2)) return step::SetServers{pick({in_step, in_step, lagging, absent})};
  if (one_in(3)) return step::StopAgent{};
  return step::RestartAgent{pick({FakeAgent::Data::kept, FakeAgent::Data::wiped})};
}

Step::Action Generator::crash(World& world) { return one_in(2) ? step::Crash{{owner()}} : tick(world); }

Step::Action Generator::intrude(World& world) {
  step::Register made{{.name = pick({"web", "other"}), .port = 80}};
  if (one_in(4)) {
    // What an earlier run, or an older registrar, left under an ID that the agent may be unable to address.
    made.service.id = pick({"old/ redirect=302,https://example.test", "old/../x", "old\n", "old"});
    made.owner = one_in(3) ? "" : owner();
    return made;
  }
  made.service.id =
      one_in(8) ? service_on(world) : pick<std::string>({chosen_id(), "foreign", "y-sidecar-proxy"});
  if (one_in(2)) made.owner = "stranger";
  if (one_in(3)) made.service.checks = {{.name = "theirs", .id = pick({"c1", "theirs"})}};
  return made;
}

Step::Action Generator::drift(World& world) {
  const auto& checks = world.node().local.checks();
  if (!checks.empty() && one_in(4)) {
    return step::DropCheck{
        std::next(checks.begin(), static_cast<std::ptrdiff_t>(below(checks.size())))->first.str()};
  }
  if (one_in(4)) return step::AddCheck{service_on(world), pick({"extra", "extra", "c2"})};
  if (one_in(2)) return step::Retag{service_on(world), {tag()}};
  return step::Deregister{{service_on(world)}};
}

Step::Action Generator::maintain(World& world) {
  if (one_in(2)) return step::Drain{owner(), workload(), one_in(2)};
  return step::Maintenance{service_on(world), !one_in(3)};
}

Step::Action Generator::change_health(World& /*world*/) {
  const auto* address = pick({"", "", "10.0.0.1", "::1"});
  return step::SetProbe{endpoint_of(address, pick({80, 81, 82})), pick({Health::critical, health()})};
}

}  // namespace consul_sync::mocks
