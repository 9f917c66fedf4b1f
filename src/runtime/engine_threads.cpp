#include "runtime/engine_threads.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/duration.h"
#include "base/quiet_thread.h"

namespace consul_sync {
namespace {

constexpr std::chrono::seconds between_credential_reloads{1};
constexpr std::chrono::seconds idle_connection_lifetime{1};
constexpr std::chrono::seconds between_connection_attempts{1};

// This is the most work that the engine has in flight: the writes, the reports and one list.
constexpr std::size_t most_workers = InFlight::most_writes + InFlight::most_reports + 1;

}  // namespace

EngineThreads::EngineThreads(std::unique_ptr<Target> target, const SyncOptions& options,
                             std::function<void(Event)> post_event)
    : post_event_(std::move(post_event)),
      engine_(options, target->traits()),
      template_(target->another_connection()) {
  workers_.emplace_back().target = std::move(target);
}

void EngineThreads::start() {
  const std::scoped_lock lock{mutex_};
  auto& main = workers_.front();
  main.thread = quiet_thread([this, &main] { run_main(main); });
}

void EngineThreads::stop() {
  {
    const std::scoped_lock lock{mutex_};
    if (std::exchange(stopping_, true)) return;
    for (auto& worker : workers_) {
      if (worker.target) worker.target->cancel();
      worker.wake.notify_one();
    }
  }
  progress_.notify_all();
  for (auto& worker : workers_) {
    if (worker.thread.joinable()) worker.thread.join();
  }
}

Result<> EngineThreads::wait_synced(const WorkloadId& workload, Duration timeout) {
  Lock lock{mutex_};
  Result<> synced;
  progress_.wait_until(lock, after(Clock::now(), timeout), [&] {
    synced = engine_.synced(workload);
    if (!synced && stopping_) synced.error().kind = Error::Kind::cancelled;
    return synced || synced.error().kind != Error::Kind::timed_out;
  });
  return synced;
}

void EngineThreads::run_main(Worker& worker) {
  Lock lock{mutex_};
  for (auto reload_at = Clock::now(); !stopping_;) {
    if (Clock::now() >= reload_at) {
      reload_main_credentials(worker, lock);
      reload_at = Clock::now() + between_credential_reloads;
    } else if (!do_next_work(worker, lock)) {
      worker.wake.wait_until(lock, std::min(engine_.next_due(), reload_at));
    }
  }
}

void EngineThreads::run_further(Worker& worker) {
  Lock lock{mutex_};
  while (!stopping_) {
    const auto close_at = worker.target ? worker.idle_since + idle_connection_lifetime : TimePoint::max();
    const auto work_at = first_idle() == &worker ? engine_.next_due() : TimePoint::max();
    const auto now = Clock::now();
    if (worker.target && (now >= close_at || worker.token_changes != token_changes_)) {
      while_busy(worker, lock,
                 [closing = std::shared_ptr{std::move(worker.target)}]() mutable { closing.reset(); });
    } else if (now < work_at) {
      worker.wake.wait_until(lock, std::min({close_at, work_at, now + std::chrono::hours{1}}));
    } else if (worker.target) {
      do_next_work(worker, lock);
    } else if (!open_connection(worker, lock)) {
      worker.wake.wait_for(lock, between_connection_attempts, [&] { return stopping_; });
    }
  }
}

bool EngineThreads::do_next_work(Worker& worker, Lock& lock) {
  const auto batch = engine_.next_batch(Clock::now(), worker.target->traits().batch_size);
  publish_progress();
  if (batch.empty()) return false;
  if (std::ranges::count(workers_, false, &Worker::busy) == 1) add_worker();
  std::vector<WorkResult> results;
  while_busy(worker, lock, [&] { results = perform(*worker.target, batch); });
  if (stopping_) return true;
  for (std::size_t i = 0; i < batch.size(); ++i)
    engine_.complete(batch[i], std::move(results[i]), Clock::now());
  publish_progress();
  // The result may have made work due, and another worker may be the one to take it.
  if (first_idle() != &worker) wake_first_idle();
  return true;
}

void EngineThreads::while_busy(Worker& worker, Lock& lock, const std::function<void()>& call) {
  worker.busy = true;
  wake_first_idle();
  lock.unlock();
  call();
  lock.lock();
  worker.busy = false;
  worker.idle_since = Clock::now();
}

void EngineThreads::reload_main_credentials(Worker& worker, Lock& lock) {
  // The worker does not count as busy, so that no further connection opens for the sake of this short read.
  lock.unlock();
  const auto token_changed = worker.target->reload_credentials();
  lock.lock();
  if (token_changed) {
    reload_failures_.end();
    if (!*token_changed) return;
    ++token_changes_;
    engine_.token_changed();
    return;
  }
  reload_failures_.add(token_changed.error());
  // A certificate and its key do not match while they are being replaced, so the first failure is not
  // reported.
  if (reload_failures_.repeats() == 0 || engine_.agent_error() == token_changed.error()) return;
  post_event_({.kind = Event::Kind::failed,
               .message = token_changed.error().message + "; the credentials read before stay in use",
               .repeats = reload_failures_.repeats() - 1});
}

bool EngineThreads::open_connection(Worker& worker, Lock& lock) {
  worker.token_changes = token_changes_;
  lock.unlock();
  auto connection = [&] {
    const std::scoped_lock copying{template_mutex_};
    return template_->another_connection();
  }();
  const bool usable = connection && connection->reload_credentials();
  lock.lock();
  worker.idle_since = Clock::now();
  if (usable) worker.target = std::move(connection);
  return usable;
}

EngineThreads::Worker* EngineThreads::first_idle() {
  const auto found = std::ranges::find(workers_, false, &Worker::busy);
  return found == workers_.end() ? nullptr : &*found;
}

void EngineThreads::wake_first_idle() {
  if (auto* worker = first_idle()) worker->wake.notify_one();
}

void EngineThreads::add_worker() {
  if (!template_ || workers_.size() >= most_workers) return;
  auto& worker = workers_.emplace_back();
  try {
    worker.thread = quiet_thread([this, &worker] { run_further(worker); });
  } catch (const std::system_error&) {
    // The system refused to create a thread. The work then waits for a worker, and a late lease is reported.
    workers_.pop_back();
  }
}

void EngineThreads::publish_progress() {
  for (auto& event : engine_.take_events()) post_event_(std::move(event));
  progress_.notify_all();
}

}  // namespace consul_sync
