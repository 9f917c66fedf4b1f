#include "source/background_source.h"

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/quiet_thread.h"

namespace consul_sync::source {
namespace {

constexpr Duration longest_poll = std::chrono::seconds{10};

/// Leaves a thread running, and makes `exit` skip the destructors of static objects that it may be using.
void abandon(std::jthread& thread) {
  thread.detach();
  on_exit(
      [](int status, void* /*argument*/) {
        std::fflush(stdout);
        std::_Exit(status);
      },
      nullptr);
}

}  // namespace

struct BackgroundSource::Shared {
  void poll_until(const std::stop_token& stop) {
    const std::stop_callback wake{stop, [this] { to_thread.notify(); }};
    try {
      while (poll_once(stop)) {
        auto next = source->wakeup();
        next.descriptors.push_back(to_thread.descriptor());
        wait_for(next);
        to_thread.clear();
      }
    } catch (...) {
      const std::scoped_lock lock{mutex};
      exception = std::current_exception();
      to_owner.notify();
    }
  }

  /// Waits until the owner has taken the last update, and polls. Returns false if the thread is to end.
  bool poll_once(const std::stop_token& stop) {
    std::unique_lock lock{mutex};
    changed.wait(lock, stop, [&] { return !update; });
    if (stop.stop_requested()) return false;
    if (std::exchange(reload, false)) source->reload();
    const auto now = TimePoint::clock::now();
    polling_since = now;
    lock.unlock();
    auto result = source->poll(now);
    lock.lock();
    polling_since.reset();
    update = std::move(result);
    if (update) to_owner.notify();
    changed.notify_all();
    return true;
  }

  std::unique_ptr<Source> source;  ///< Only the thread uses it.
  Notifier to_thread;
  Notifier to_owner;

  std::mutex mutex;
  std::condition_variable_any changed;
  std::optional<SourceUpdate> update;
  std::optional<TimePoint> polling_since;
  std::exception_ptr exception;
  bool reload{};
};

BackgroundSource::BackgroundSource(std::unique_ptr<Source> source, std::string name)
    : shared_(std::make_shared<Shared>()), name_(std::move(name)) {
  shared_->source = std::move(source);
  thread_ = quiet_thread([shared = shared_](const std::stop_token& stop) { shared->poll_until(stop); });
}

BackgroundSource::~BackgroundSource() {
  thread_.request_stop();
  std::unique_lock lock{shared_->mutex};
  const bool idle = shared_->changed.wait_for(lock, std::chrono::milliseconds{100},
                                              [&] { return !shared_->polling_since; });
  lock.unlock();
  if (idle) {
    thread_.join();
  } else {
    abandon(thread_);
  }
}

Wakeup BackgroundSource::wakeup() const {
  Wakeup next{.descriptors = {shared_->to_owner.descriptor()}};
  const std::scoped_lock lock{shared_->mutex};
  // If no poll is running, the deadline counts from now, which is the earliest that one can start.
  if (!stall_reported_)
    next.deadline = shared_->polling_since.value_or(TimePoint::clock::now()) + longest_poll;
  return next;
}

std::optional<SourceUpdate> BackgroundSource::poll(TimePoint now) {
  const std::scoped_lock lock{shared_->mutex};
  shared_->to_owner.clear();
  if (shared_->exception) std::rethrow_exception(shared_->exception);
  if (auto update = std::exchange(shared_->update, {})) {
    shared_->changed.notify_all();
    standing_ = {.missing = update->missing, .problems = update->problems};
    stall_reported_ = false;
    return update;
  }

  const bool stalled = shared_->polling_since && now >= *shared_->polling_since + longest_poll;
  if (std::exchange(stall_reported_, stalled) == stalled) return {};
  auto update = standing_;
  if (stalled) {
    update.problems[name_] = {
        Error::Kind::timed_out,
        fmt::format("reading {} has taken over {}, and no change is seen until it ends; look for a pipe that "
                    "is still open or a file system that has stalled",
                    name_, format_duration(longest_poll))};
  }
  return update;
}

void BackgroundSource::reload() {
  const std::scoped_lock lock{shared_->mutex};
  shared_->reload = true;
  shared_->to_thread.notify();
}

}  // namespace consul_sync::source
