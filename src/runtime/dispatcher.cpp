#include "runtime/dispatcher.h"

#include <utility>

#include <fmt/format.h>

#include "base/quiet_thread.h"
#include "runtime/event_log.h"

namespace consul_sync {

Dispatcher::Dispatcher(const SyncOptions& options, std::size_t capacity)
    : options_(options), capacity_(capacity), thread_(quiet_thread([this] { run(); })) {}

void Dispatcher::post(Event event) {
  const std::scoped_lock lock{mutex_};
  if (waiting_.size() >= (event.kind == Event::Kind::restart_requested ? 2 * capacity_ : capacity_)) {
    ++dropped_;
    return;
  }
  waiting_.push_back(std::move(event));
  changed_.notify_one();
}

void Dispatcher::stop() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock{mutex_};
    stop_by_ = std::chrono::steady_clock::now() + std::chrono::milliseconds{250};
  }
  changed_.notify_one();
  thread_.join();
}

void Dispatcher::run() {
  std::unique_lock lock{mutex_};
  for (;;) {
    changed_.wait(lock, [&] { return stop_by_ || !waiting_.empty(); });
    if (waiting_.empty() || (stop_by_ && std::chrono::steady_clock::now() > *stop_by_)) return;
    const auto event = std::move(waiting_.front());
    waiting_.pop_front();
    if (dropped_ > 0 && waiting_.size() < capacity_) {
      waiting_.push_back(
          {.kind = Event::Kind::failed,
           .message = fmt::format("dropped {} events, because the event callback or the log is too slow",
                                  std::exchange(dropped_, 0))});
    }
    lock.unlock();
    deliver(event, options_);
    lock.lock();
  }
}

}  // namespace consul_sync
