#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "base/failure_history.h"
#include "engine/engine.h"

namespace consul_sync {

/// Runs an engine on the real clock. One lock guards the engine, and is never held across the network.
///
/// Each worker is a thread with a connection of its own, and the first idle worker takes the engine's next
/// work. With a healthy agent that is always the main worker. A further worker opens its connection only when
/// the engine hands out work while the others are busy, and closes it again when it is idle.
class EngineThreads {
 public:
  /// `post_event` is called with the lock held.
  EngineThreads(std::unique_ptr<Target> target, const SyncOptions& options,
                std::function<void(Event)> post_event);
  EngineThreads(const EngineThreads&) = delete;
  EngineThreads& operator=(const EngineThreads&) = delete;
  ~EngineThreads() { stop(); }

  void start();
  /// Cuts off the requests in flight, and ends the threads. The engine can still be used afterwards.
  void stop();

  /// Holds the lock for as long as it lives, so that `read()->status()` is one call under the lock.
  struct Reading {
    std::unique_lock<std::mutex> lock;
    const Engine* engine;
    const Engine* operator->() const { return engine; }
  };
  /// The same for a change, whose events and work it passes on at its end.
  struct Changing {
    std::unique_lock<std::mutex> lock;
    EngineThreads& threads;
    TimePoint due_before = threads.engine_.next_due();
    Engine* operator->() const { return &threads.engine_; }
    ~Changing() {
      threads.publish_progress();
      if (threads.engine_.next_due() < due_before) threads.wake_first_idle();
    }
  };
  Reading read() { return {Lock{mutex_}, &engine_}; }
  Changing change() { return {Lock{mutex_}, *this}; }

  /// See `Syncer::wait_synced`.
  Result<> wait_synced(const WorkloadId& workload, Duration timeout);

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  struct Worker {
    std::unique_ptr<Target> target;
    bool busy{};
    TimePoint idle_since;
    std::uint64_t token_changes{};  // The value of `token_changes_` when the connection was opened.
    std::condition_variable wake;
    std::jthread thread;
  };

  void run_main(Worker& worker);
  void run_further(Worker& worker);
  /// Returns whether there was work.
  bool do_next_work(Worker& worker, Lock& lock);
  /// Calls `call` without the lock. Another worker takes over meanwhile.
  void while_busy(Worker& worker, Lock& lock, const std::function<void()>& call);
  void reload_main_credentials(Worker& worker, Lock& lock);
  bool open_connection(Worker& worker, Lock& lock);

  Worker* first_idle();
  void wake_first_idle();
  void add_worker();
  void publish_progress();

  std::function<void(Event)> post_event_;
  std::mutex mutex_;
  std::condition_variable progress_;
  Engine engine_;
  std::list<Worker> workers_;  // The first one is the main worker.
  bool stopping_{};
  std::uint64_t token_changes_{};
  FailureHistory reload_failures_;

  // Further connections are copied from this unused one, because the main connection is busy when they are
  // needed.
  std::mutex template_mutex_;
  std::unique_ptr<Target> template_;
};

}  // namespace consul_sync
