#include "consul_sync/syncer.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

#include "base/duration.h"
#include "base/failure_history.h"
#include "base/quiet_thread.h"
#include "consul_sync/reconciler.h"
#include "runtime/dispatcher.h"
#include "runtime/drift_watch.h"

namespace consul_sync {

/// One lock guards the reconciler, and is never held across the network or a callback.
class Syncer::Threads {
 public:
  Threads(std::unique_ptr<Agent> agent, SyncOptions options)
      : agent_(std::move(agent)),
        options_(std::move(options)),
        dispatcher_(options_),
        reconciler_(posting_events(options_)) {}

  // Apart from construction and destruction, because a callback may use the Syncer while the threads run.
  void start() {
    if (options_.watch)
      drift_watch_.emplace(*agent_, drift_listener(), options_.seed.value_or(std::random_device{}()));
    worker_ = quiet_thread([this] { work(); });
  }

  void stop() {
    change([&](Reconciler&) { stopping_ = true; });
    progress_.notify_all();
    agent_->cancel();
    drift_watch_.reset();
    worker_.join();
    dispatcher_.stop();
  }

  template <class Change>
  std::invoke_result_t<Change, Reconciler&> change(Change apply) {
    const std::scoped_lock lock{mutex_};
    work_.notify_one();
    return apply(reconciler_);
  }

  template <class Look>
  std::invoke_result_t<Look, const Reconciler&> look(Look read) {
    const std::scoped_lock lock{mutex_};
    return read(reconciler_);
  }

  Result<> wait_synced(const WorkloadId& workload, Duration timeout) {
    std::unique_lock lock{mutex_};
    Result<> synced;
    progress_.wait_until(lock, after(Clock::now(), timeout), [&] {
      synced = reconciler_.synced(workload);
      if (!synced && stopping_) synced.error().kind = Error::Kind::cancelled;
      return synced || synced.error().kind != Error::Kind::timed_out;
    });
    return synced;
  }

 private:
  using Clock = std::chrono::steady_clock;

  SyncOptions posting_events(SyncOptions options) {
    options.logger = nullptr;
    options.on_event = [this](const Event& event) { dispatcher_.post(event); };
    return options;
  }

  DriftWatch::Listener drift_listener() {
    return {
        .known_node = [this] { return look([](const Reconciler& r) { return r.node(); }); },
        .hint = [this] { change([](Reconciler& r) { r.resync(); }); },
        .state = [this](const Result<>& state) { change([&](Reconciler& r) { r.set_watching(state); }); }};
  }

  void work() {
    constexpr std::chrono::seconds between_reloads{1};
    std::unique_lock lock{mutex_};
    for (auto reload_at = Clock::now(); !stopping_;) {
      if (Clock::now() >= reload_at) {
        reload_credentials(lock);
        reload_at = Clock::now() + between_reloads;
      } else if (const auto request = reconciler_.next_request(Clock::now())) {
        lock.unlock();
        const auto complete = (*request)(*agent_);
        lock.lock();
        if (!stopping_) complete(Clock::now());
        progress_.notify_all();
      } else {
        progress_.notify_all();
        work_.wait_until(lock, std::min(reconciler_.next_due(), reload_at));
      }
    }
  }

  void reload_credentials(std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    const auto token_changed = agent_->reload_credentials();
    lock.lock();
    if (token_changed) {
      reload_failures_.end();
      if (*token_changed) reconciler_.token_changed();
      return;
    }
    reload_failures_.add(token_changed.error());
    // A certificate and its key do not match while they are being replaced, so once is no failure.
    if (reload_failures_.repeats() == 0 || reconciler_.agent_error() == token_changed.error()) return;
    dispatcher_.post({.kind = Event::Kind::failed,
                      .message = token_changed.error().message + "; the credentials read before stay in use",
                      .repeats = reload_failures_.repeats() - 1});
  }

  std::unique_ptr<Agent> agent_;
  SyncOptions options_;
  Dispatcher dispatcher_;
  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable progress_;
  Reconciler reconciler_;
  FailureHistory reload_failures_;
  bool stopping_{};
  std::optional<DriftWatch> drift_watch_;
  std::thread worker_;
};

Syncer::Syncer(std::unique_ptr<Agent> agent, SyncOptions options)
    : threads_(std::make_unique<Threads>(std::move(agent), std::move(options))) {
  threads_->start();
}

Syncer::~Syncer() { threads_->stop(); }

Result<> Syncer::set(Workload workload) {
  return threads_->change([&](Reconciler& r) { return r.set(std::move(workload)); });
}

void Syncer::remove(const WorkloadId& workload) {
  threads_->change([&](Reconciler& r) { r.remove(workload); });
}

void Syncer::restored() {
  threads_->change([](Reconciler& r) { r.restored(); });
}

void Syncer::hold_removals(Duration duration) {
  threads_->change([&](Reconciler& r) { r.hold_removals(duration); });
}

Result<> Syncer::promote(const WorkloadId& workload) {
  return threads_->change([&](Reconciler& r) { return r.promote(workload); });
}

Result<> Syncer::update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                            std::string output) {
  return threads_->change(
      [&](Reconciler& r) { return r.update_ttl(workload, check, health, std::move(output)); });
}

Result<> Syncer::enable_maintenance(const WorkloadId& workload, std::string reason) {
  return threads_->change([&](Reconciler& r) { return r.enable_maintenance(workload, std::move(reason)); });
}

Result<> Syncer::disable_maintenance(const WorkloadId& workload) {
  return threads_->change([&](Reconciler& r) { return r.disable_maintenance(workload); });
}

void Syncer::resync() {
  threads_->change([](Reconciler& r) { r.resync(); });
}

std::vector<ServiceStatus> Syncer::status() const {
  return threads_->look([](const Reconciler& r) { return r.status(); });
}

std::vector<ServiceStatus> Syncer::status(const WorkloadId& workload) const {
  return threads_->look([&](const Reconciler& r) { return r.status(workload); });
}

std::optional<Error> Syncer::agent_error() const {
  return threads_->look([](const Reconciler& r) { return r.agent_error(); });
}

Result<> Syncer::wait_synced(const WorkloadId& workload, Duration timeout) {
  return threads_->wait_synced(workload, timeout);
}

Result<> Syncer::drain(const WorkloadId& workload, Duration timeout) {
  remove(workload);
  return wait_synced(workload, timeout);
}

}  // namespace consul_sync
