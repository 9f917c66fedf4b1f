#include "runtime/dispatcher.h"

#include <exception>
#include <utility>

#include "base/quiet_thread.h"
#include "runtime/event_log.h"

namespace consul_sync {

Dispatcher::Dispatcher(const SyncOptions& options)
    : options_(options), thread_(quiet_thread([this] { run(); })) {}

void Dispatcher::post(Event event) {
  const std::scoped_lock lock{mutex_};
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
    lock.unlock();
    try {
      deliver(event, options_);
    } catch (const std::exception& error) {
      deliver(
          {.kind = Event::Kind::failed, .message = std::string{"the event callback threw: "} + error.what()},
          {.logger = options_.logger});
    }
    lock.lock();
  }
}

}  // namespace consul_sync
