#include "sim/catalog_run.h"

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "agent/words.h"
#include "engine/engine.h"
#include "model/external.h"
#include "runtime/one_shot.h"
#include "servers/datacenter.h"
#include "sim/catalog_judge.h"
#include "sim/dice.h"
#include "target/catalog/catalog_target.h"
#include "target/catalog/writer_lock.h"

namespace consul_sync::mocks {
namespace {

using namespace std::chrono_literals;

/// The run makes only valid calls, so the product must accept each.
void require_accepted(const Result<>& result) {
  if (!result) throw Violation{"a valid call was refused: " + result.error().message};
}

class CallingTransport final : public consul::Transport {
 public:
  using Send = std::function<Result<consul::HttpReply>(const consul::HttpRequest&)>;

  explicit CallingTransport(Send send) : send_(std::move(send)) {}
  Result<consul::HttpReply> send(consul::HttpRequest request) override { return send_(request); }
  Result<bool> reload() override { return false; }
  void cancel() override {}

 private:
  Send send_;
};

catalog::Connect connecting_to(const CallingTransport::Send& send) {
  return [send](std::optional<Duration> /*timeout*/) { return std::make_unique<CallingTransport>(send); };
}

/// What `run --catalog` consists of, without its threads.
struct CatalogProcess {
  CatalogProcess(const std::string& name, const CallingTransport::Send& send)
      : lock("me", name),
        lock_api(std::make_unique<CallingTransport>(send)),
        target(connecting_to(send), {.ownership = {"me"}}) {}

  catalog::WriterLock lock;
  consul::CatalogApi lock_api;
  catalog::CatalogTarget target;
  Engine engine{{.owner = "me", .seed = 1}, target.traits()};
  TimePoint election_due{};
  bool is_paused{};
};

/// Two processes of one owner, and its one-shot commands, write to servers that others write to as well.
class CatalogRun : private Dice {
 public:
  CatalogRun(std::uint64_t seed, const Trace& trace)
      : Dice(seed), trace_(trace), interference_(pick({0U, 8U, 30U})) {}

  void run() {
    act_as_other("/v1/catalog/register",
                 {{"Node", "theirs"}, {"Address", "198.51.100.1"}, {"NodeMeta", {{"team", "dba"}}}});
    start(0);
    start(1);
    for (int step = 0; step < 40; ++step) {
      take_step();
      pass(pick({0, 1, 1, 2, 3, 12}));
    }
    converge();
  }

 private:
  static constexpr Duration tick = 2s;
  // A result may wait this long to be written, and health is carried over for a minute more.
  static constexpr Duration result_lifetime = 2min;

  void note(const std::string& what) const {
    if (trace_) trace_(fmt::format("{:6}s {}\n", now_.time_since_epoch() / 1s, what));
  }

  void take_step() {
    const auto which = below(processes_.size());
    switch (below(12)) {
      case 0:
        return start(which);
      case 1:
        return end(which, one_in(2));
      case 2:
        return run_command();
      case 3:
      case 4:
        health_ = pick({Health::passing, Health::passing, Health::warning, Health::critical});
        return note(fmt::format("probes now find {}", word_for(health_)));
      case 5:
      case 6:
        return interfere();
      default:
        return edit();
    }
  }

  void start(std::size_t which) {
    const auto name = fmt::format("process {}", ++starts_);
    note(name + " starts");
    auto& process = processes_.at(which);
    process = std::make_unique<CatalogProcess>(name, [this, which, name](const consul::HttpRequest& request) {
      pause_sometimes(which);
      return exchange(request, name);
    });
    require_accepted(process->engine.set(workload()));
    process->engine.restored();
  }

  void end(std::size_t which, bool cleanly) {
    auto& process = processes_.at(which);
    note(cleanly ? "a process stops" : "a process is killed");
    if (process && cleanly) process->lock.release(process->lock_api);
    process.reset();
  }

  // Declarations.

  void edit() {
    ExternalSpec spec{pick({"a", "a", "b", "theirs", "theirs", "agent"}), pick({"db", "DB", "web"}),
                      pick({80, 80, 81}), pick({1, 2})};
    if (!one_in(4)) spec.checks.push_back("service:" + spec.id);
    if (one_in(3)) spec.checks.emplace_back(pick({"shared", "Shared"}));
    auto& declared = facts_.declared;
    std::erase_if(declared, [&](const ExternalSpec& other) {
      return Store::key_of(other.node, other.id) == Store::key_of(spec.node, spec.id);
    });
    for (auto& other : declared) {
      if (other.node == spec.node)
        std::erase_if(other.checks, [](const std::string& id) { return !id.starts_with("service:"); });
    }
    const bool drops = one_in(4);
    note(fmt::format("{}/{} is {}: port {}, tag {}, checks {}", spec.node, spec.id,
                     drops ? "dropped" : "declared", spec.port, spec.version, fmt::join(spec.checks, " ")));
    if (!drops) declared.push_back(spec);
    for (const auto& process : processes_) {
      if (process) require_accepted(process->engine.set(workload()));
    }
  }

  [[nodiscard]] Workload workload() const {
    Workload workload{"w"};
    for (const auto& spec : facts_.declared) {
      auto& service =
          workload.services.emplace_back(Service{.name = "app",
                                                 .port = spec.port,
                                                 .tags = {std::to_string(spec.version)},
                                                 .id = external::qualified(spec.node, ServiceId{spec.id}),
                                                 .node = ExternalNode{spec.node, external_address}});
      for (const auto& id : spec.checks) {
        service.checks.push_back({.probe = TcpProbe{"localhost:1"},
                                  .interval = tick,
                                  .id = external::qualified(spec.node, CheckId{id})});
      }
    }
    return workload;
  }

  // Time.

  void pass(int ticks) {
    for (int i = 0; i < ticks; ++i, now_ += tick) {
      for (const auto& process : processes_) {
        if (process && !process->is_paused) work(*process);
      }
    }
  }

  void work(CatalogProcess& process) {
    auto& engine = process.engine;
    if (now_ >= process.election_due) {
      process.election_due = now_ + process.lock.advance(process.lock_api);
      process.target.set_fence(process.lock.state().fence);
      engine.set_writer(process.lock.state().writer_session());
    }
    for (const auto& spec : facts_.declared) {
      for (const auto& id : spec.checks) {
        require_accepted(
            engine.update_ttl("w", external::qualified(spec.node, CheckId{id}).str(), health_, "output"));
        probed_at_[{Store::key_of(spec.node, id), std::string{word_for(health_)}}] = now_;
      }
    }
    for (int rounds = 0;; ++rounds) {
      if (rounds > 1000) throw Violation{"a process is busy for ever, with no time passing"};
      const auto batch = engine.next_batch(now_, process.target.traits().batch_size);
      auto results = perform(process.target, batch);
      for (std::size_t i = 0; i < batch.size(); ++i) engine.complete(batch[i], std::move(results[i]), now_);
      for (const auto& event : engine.take_events()) note("  " + event.message);
      if (batch.empty()) return;
    }
  }

  /// The process stops just before a request, for long enough to lose its lock. The other goes on meanwhile.
  void pause_sometimes(std::size_t which) {
    const auto is_paused = [](const auto& process) { return process && process->is_paused; };
    if (interference_ == 0 || std::ranges::any_of(processes_, is_paused) || !one_in(20UL * interference_))
      return;
    note("a process is paused for 40 s");
    processes_.at(which)->is_paused = true;
    pass(static_cast<int>(40s / tick));
    processes_.at(which)->is_paused = false;
  }

  // Requests.

  /// `sender` is empty for a command, which needs no lock.
  Result<consul::HttpReply> exchange(const consul::HttpRequest& sent, const std::string& sender) {
    const auto happens = [&] { return interference_ > 0 && one_in(interference_); };
    const bool is_transaction = sent.target == "/v1/txn";
    if (is_transaction && happens()) interfere();
    if (happens() && one_in(3))
      return fail(pick({Error::Kind::unreachable, Error::Kind::no_answer}), "the request was lost");

    const auto before = is_transaction ? servers_.store() : Store{};
    auto reply =
        serve({sent.method == consul::HttpRequest::Method::get ? "GET" : "PUT", sent.target, sent.body});
    if (is_transaction) note(fmt::format("{} sends {}: {}", sender, sent.body, reply.status));
    if (is_transaction && reply.status == 200) judge(before, sender);
    if (happens() && one_in(3)) return fail(Error::Kind::no_answer, "the reply was lost");
    return reply;
  }

  consul::HttpReply serve(http::Request request) {
    http::decode_target(request);
    // The fake agent answers this, and not its servers. No run has a consul-esm.
    if (request.path == "/v1/health/service/consul-esm") return {200, "[]"};
    auto reply = servers_.serve(request, {}, now_);
    return reply ? consul::HttpReply{reply->status, std::move(reply->body)}
                 : consul::HttpReply{reply.error().status, reply.error().body};
  }

  void judge(const Store& before, const std::string& sender) {
    ++transactions_;
    const auto* lock = servers_.locks().find(catalog::writer_key_of("me"));
    if (!sender.empty() && (lock == nullptr || lock->session.empty() || lock->value != sender))
      throw Violation{sender + " wrote without the lock"};
    facts_.probed.clear();
    for (const auto& [result, at] : probed_at_) {
      if (now_ - at <= result_lifetime) facts_.probed[result.first].insert(result.second);
    }
    // A status that the catalog holds may be carried over too.
    for (const auto& [key, check] : before.checks())
      facts_.probed[{key.first, "any"}].insert(check["Status"].get<std::string>());
    judge_transaction(before, servers_.store(), facts_);
  }

  void run_command() {
    catalog::CatalogTarget target{
        connecting_to([this](const consul::HttpRequest& request) { return exchange(request, ""); }),
        {.ownership = {"me"}}};
    note("apply runs");
    const std::vector workloads{workload()};
    auto desired = resolve_all(workloads, "me").value();
    std::ignore =
        apply_once(target, {workloads, desired, {{"me"}}}, [](const Turn&, const Result<Outcome>&) {});
  }

  // What others do.

  void act_as_other(const std::string& path, const Store::Json& body) {
    note(fmt::format("someone sends {} to {}", body.dump(), path));
    serve({"PUT", path, body.dump()});
  }

  void interfere() {
    const std::string node = pick({"a", "b", "theirs"});
    const std::string id = pick({"db", "web", "other"});
    Store::Json body{{"Node", node}, {"Address", "198.51.100.1"}, {"SkipNodeUpdate", true}};
    switch (below(8)) {
      case 0:
        return act_as_other("/v1/catalog/deregister", {{"Node", node}});
      case 1:
      case 2:
        return act_as_other("/v1/catalog/deregister", {{"Node", node}, {"ServiceID", id}});
      case 3:
        return act_as_other("/v1/catalog/deregister",
                            {{"Node", node}, {"CheckID", pick({"service:", "_service_maintenance:"}) + id}});
      case 4:
        body["Check"] = {{"CheckID", pick<std::string>({"_service_maintenance:" + id, "extra", "SHARED"})},
                         {"ServiceID", id}};
        break;
      case 5:
        body["SkipNodeUpdate"] = false;
        if (const auto held = servers_.store().nodes().find(Store::key_of(node));
            held != servers_.store().nodes().end())
          body["NodeMeta"] = held->second["Meta"];
        break;
      default:
        body["Service"] = {{"ID", id}, {"Service", "theirs"}};
    }
    act_as_other("/v1/catalog/register", body);
  }

  void converge() {
    note("all faults end");
    interference_ = 0;
    if (!processes_[0]) start(0);
    pass(static_cast<int>(4min / tick));
    judge_convergence(servers_.store(), facts_, std::string{word_for(health_)});
    transactions_ = 0;
    pass(static_cast<int>(65s / tick));
    if (transactions_ > 0) throw Violation{"a transaction was sent after convergence"};
  }

  const Trace& trace_;
  std::size_t interference_;  // One request in this many meets some trouble. With zero, none does.
  Datacenter servers_{"agent"};
  TimePoint now_{};
  std::array<std::unique_ptr<CatalogProcess>, 2> processes_;
  CatalogFacts facts_{"me"};
  Health health_{};
  std::map<std::pair<Store::Key, std::string>, TimePoint> probed_at_;
  int starts_{};
  int transactions_{};
};

}  // namespace

void simulate_catalog(std::uint64_t seed, const Trace& trace) { CatalogRun{seed, trace}.run(); }

}  // namespace consul_sync::mocks
