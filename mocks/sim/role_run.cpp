#include <algorithm>
#include <array>
#include <optional>

#include <fmt/format.h>

#include "agent/words.h"
#include "consul_sync/reconciler.h"
#include "model/registration.h"
#include "runtime/one_shot.h"
#include "sim/dice.h"
#include "sim/feature_runs.h"
#include "target/agent/agent_target.h"

namespace consul_sync::mocks {
namespace {

using namespace std::chrono_literals;

/// One process with one service, whose two roles are probed at every tick of a second.
class RoleRun : private Dice {
 public:
  RoleRun(std::uint64_t seed, const Trace& trace) : Dice(seed), trace_(trace), has_faults_(!one_in(4)) {
    roles_[1].successes = pick({1, 3});
  }

  void run() {
    start();
    for (int step = 0; step < 60; ++step) {
      disturb();
      pass(pick({0, 1, 1, 2, 5, 20, 45}));
    }
    converge();
  }

 private:
  static constexpr Duration tick = 1s;
  static constexpr Duration lease = default_lease;
  // See docs/roles.md. An interval, a timeout and 2 s come first, and the last tick sees the result.
  static constexpr Duration bound = tick + tick + 2s + 2 * lease + tick;

  struct Probed {
    std::string tag;
    int successes{1};
    bool is_true{};
    int successes_in_a_row{};
    TimePoint
        supported_at{};  ///< The last success, or the last time that a new process or `apply` kept the role.
    std::optional<TimePoint> failed_at{};  ///< The first failure since the last success.
    bool was_served{};
  };

  [[nodiscard]] TimePoint now() const { return fake_.clock().now(); }

  void note(const std::string& what) const {
    if (trace_) trace_(fmt::format("{:6}s {}\n", now().time_since_epoch() / 1s, what));
  }

  [[nodiscard]] Workload workload() const {
    Service service{.name = "pg",
                    .port = 5432,
                    .tags = {"db"},
                    .meta = {{"version", std::to_string(version_)}},
                    .id = "pg"};
    service.checks = {{.name = "alive", .probe = TcpProbe{"localhost:5432"}, .interval = 5s}};
    for (const auto& role : roles_) {
      service.roles.push_back({.tags = {role.tag},
                               .probe = HttpProbe{"http://localhost/" + role.tag},
                               .successes = role.successes});
    }
    return {"w", {service}};
  }

  void start() {
    note("a process starts");
    process_.emplace(SyncOptions{
        .owner = "me", .on_event = [this](const Event& event) { note("  " + event.message); }, .seed = 1});
    require_accepted(process_->set(workload()));
    process_->restored();
    for (auto& role : roles_) {
      role.successes_in_a_row = 0;
      role.failed_at.reset();
      if (is_served(role)) role.supported_at = now();
    }
  }

  void disturb() {
    switch (below(has_faults_ ? 14 : 7)) {
      case 0:
        return start();
      case 1:
        note("the file is edited");
        ++version_;
        if (process_) require_accepted(process_->set(workload()));
        return;
      case 2:
        return apply();
      case 3:
      case 4:
      case 5:
      case 6: {
        auto& role = roles_.at(below(roles_.size()));
        role.is_true = !role.is_true;
        return note(fmt::format("the probe of {} now {}", role.tag, role.is_true ? "succeeds" : "fails"));
      }
      default:
        return add_fault();
    }
  }

  void add_fault() {
    using enum Fault::Kind;
    calm_since_ = TimePoint::max();
    switch (below(7)) {
      case 0:
        note("the process is killed");
        return process_.reset();
      case 1:
        note("probing stalls");
        is_stalled_ = true;
        return;
      case 2:
        note("the process is paused");
        is_paused_ = true;
        return;
      case 3:
        note("the agent restarts");
        return fake_.restart(pick({FakeAgent::Data::kept, FakeAgent::Data::wiped}));
      case 4: {
        const Fault fault{.kind = pick({status, drop_before, drop_after, half_apply}),
                          .status = pick({500, 403, 400}),
                          .operations = {pick({Operation::register_service, Operation::register_service,
                                               Operation::update_check, Operation::list_services})},
                          .times = pick({1, 3, Fault::until_cleared})};
        note(fmt::format("fault {} on {}, {} times", word_for(fault.kind),
                         word_for(*fault.operations.begin()), fault.times));
        return fake_.inject(fault);
      }
      default:
        return heal();
    }
  }

  void heal() {
    note("all faults end");
    fake_.clear_faults();
    is_stalled_ = is_paused_ = false;
    if (!process_) start();
    calm_since_ = now() + 2 * longest_retry_wait;
  }

  void apply() {
    note("apply runs");
    const std::vector workloads{workload()};
    auto desired = resolve_all(workloads, "me").value();
    AgentTarget target{*agent_};
    const auto served = std::array{is_served(roles_[0]), is_served(roles_[1])};
    const auto tagged = std::array{has_tag(roles_[0]), has_tag(roles_[1])};
    const auto applied =
        apply_once(target, {workloads, desired, {{"me"}}}, [](const Turn&, const Result<Outcome>&) {});
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      if (!tagged.at(i) && has_tag(roles_.at(i))) throw Violation{"apply added a role"};
      if (served.at(i) && !is_served(roles_.at(i))) throw Violation{"apply stripped a live role"};
      if (served.at(i) && applied && !applied->outcomes.empty()) roles_.at(i).supported_at = now();
    }
  }

  void pass(int ticks) {
    for (int i = 0; i < ticks; ++i) {
      if (process_ && !is_paused_) {
        // A request may come before the tick's results, as after a start or a pause.
        if (one_in(2)) process_->run_due(*agent_, now());
        if (!is_stalled_) probe();
        process_->run_due(*agent_, now());
      }
      for (auto& role : roles_) judge(role);
      fake_.clock().advance(tick);
    }
  }

  void probe() {
    for (auto& role : roles_) {
      require_accepted(process_->update_role("w", "pg", role.tag, role.is_true, ""));
      role.successes_in_a_row = role.is_true ? role.successes_in_a_row + 1 : 0;
      if (role.is_true) role.supported_at = now();
      role.failed_at = role.is_true ? std::nullopt : std::optional{role.failed_at.value_or(now())};
    }
  }

  [[nodiscard]] bool has_tag(const Probed& role) const {
    const auto services = fake_.services();
    return !services.empty() && std::ranges::count(services.front().tags, role.tag) > 0;
  }

  /// Whether the agent has the role, and the lease does not keep traffic away.
  [[nodiscard]] bool is_served(const Probed& role) const {
    const auto has_lapsed = [](const CheckState& check) {
      return check.type == "ttl" && check.health == Health::critical;
    };
    return has_tag(role) && std::ranges::none_of(fake_.checks(), has_lapsed);
  }

  void judge(Probed& role) {
    const bool served = is_served(role);
    const bool was_served = std::exchange(role.was_served, served);
    const auto require = [&](bool holds, const char* failure) {
      if (!holds) throw Violation{fmt::format("the role {} {}", role.tag, failure)};
    };
    require(!served || now() - role.supported_at <= bound, "was held past its bound");
    if (now() < calm_since_) return;
    require(!served || !role.failed_at, "was not withdrawn at its first failure");
    require(!served || was_served || role.successes_in_a_row >= role.successes, "was granted too soon");
    require(served || !was_served || !role.is_true, "was dropped while its probe succeeded");
  }

  void converge() {
    heal();
    pass(180);
    for (const auto& role : roles_) {
      if (is_served(role) != role.is_true)
        throw Violation{fmt::format("no convergence: the role {} differs from its probe", role.tag)};
    }
    fake_.clear_requests();
    pass(65);
    if (std::ranges::count(fake_.requests(), Operation::register_service, &LoggedRequest::operation) > 0)
      throw Violation{"a service was written, though no role had changed"};
  }

  const Trace& trace_;
  bool has_faults_;
  FakeAgent fake_{{.probe_result = Health::passing}};
  std::unique_ptr<Agent> agent_{fake_.connect()};
  std::optional<Reconciler> process_;
  std::array<Probed, 2> roles_{{{"primary"}, {"replica"}}};
  int version_{};
  bool is_stalled_{};
  bool is_paused_{};
  TimePoint calm_since_{};
};

}  // namespace

void simulate_roles(std::uint64_t seed, const Trace& trace) { RoleRun{seed, trace}.run(); }

}  // namespace consul_sync::mocks
