#include "runtime/dispatcher.h"

#include <condition_variable>
#include <csignal>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>

#include "base/quiet_thread.h"
#include "runtime/event_log.h"

namespace consul_sync {
namespace {

/// The event thread blocks every signal, and a process that the callback starts would inherit that. So the
/// returned function calls the callback with the signal mask that this thread has now.
std::function<void(const Event&)> with_present_signal_mask(std::function<void(const Event&)> callback) {
  if (!callback) return {};
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return [mask, call = std::move(callback)](const Event& event) {
    const ScopedSignalMask while_calling{mask};
    call(event);
  };
}

}  // namespace

struct Dispatcher::Delivery {
  Delivery(const SyncOptions& options, std::size_t capacity)
      : receivers{.on_event = with_present_signal_mask(options.on_event), .logger = options.logger},
        waiting(capacity) {}

  void run() {
    std::unique_lock lock{mutex};
    for (;;) {
      changed.wait(lock, [&] { return stop_by || !waiting.empty(); });
      const auto event = waiting.pop();
      if (!event || (stop_by && TimePoint::clock::now() > *stop_by)) return;
      lock.unlock();
      deliver(*event, receivers);
      lock.lock();
    }
  }

  SyncOptions receivers;
  std::mutex mutex;
  std::condition_variable changed;
  EventQueue waiting;
  std::optional<TimePoint> stop_by;
};

Dispatcher::Dispatcher(const SyncOptions& options, std::size_t capacity)
    : delivery_(std::make_shared<Delivery>(options, capacity)),
      thread_(quiet_thread([delivery = delivery_] { delivery->run(); })) {}

void Dispatcher::post(Event event) {
  const std::scoped_lock lock{delivery_->mutex};
  delivery_->waiting.push(std::move(event));
  delivery_->changed.notify_one();
}

void Dispatcher::stop() {
  if (!thread_.joinable()) return;
  const bool is_in_callback = thread_.get_id() == std::this_thread::get_id();
  {
    const std::scoped_lock lock{delivery_->mutex};
    delivery_->stop_by =
        is_in_callback ? TimePoint::min() : TimePoint::clock::now() + std::chrono::milliseconds{250};
  }
  delivery_->changed.notify_one();
  is_in_callback ? thread_.detach() : thread_.join();
}

}  // namespace consul_sync
