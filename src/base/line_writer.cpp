#include "base/line_writer.h"

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string_view>
#include <utility>

#include <poll.h>
#include <unistd.h>

#include "base/quiet_thread.h"

namespace consul_sync {
namespace {

bool write_fully(int descriptor, std::string_view text) {
  while (!text.empty()) {
    if (const auto count = write(descriptor, text.data(), text.size()); count > 0) {
      text.remove_prefix(count);
      continue;
    }
    // Any process that shares the descriptor can make it non-blocking.
    if (errno != EAGAIN) return false;
    pollfd entry{.fd = descriptor, .events = POLLOUT};
    poll(&entry, 1, -1);
  }
  return true;
}

}  // namespace

struct LineWriter::Queue {
  void write_until_closed(int descriptor, const DropNotice& notice) {
    std::uint64_t unreported = 0;
    std::unique_lock lock{mutex};
    for (;;) {
      changed.wait(lock, [&] { return !lines.empty() || overflow > 0 || closed; });
      if (lines.empty() && overflow == 0) break;
      std::string line;
      if (lines.empty()) {
        unreported += std::exchange(overflow, 0);
      } else {
        line = std::move(lines.front());
        lines.pop_front();
        bytes -= line.size();
      }
      lock.unlock();
      if (unreported > 0 && write_fully(descriptor, notice(unreported))) unreported = 0;
      const bool written = write_fully(descriptor, line);
      lock.lock();
      if (!written) {
        ++unreported;
        ++dropped;
      }
    }
    finished = true;
    changed.notify_all();
  }

  std::size_t capacity{};
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::string> lines;
  std::size_t bytes{};
  std::uint64_t overflow{};  ///< The lines dropped since the queue became full.
  std::uint64_t dropped{};   ///< The lines lost in any way since the start.
  bool closed{};
  bool finished{};
};

LineWriter::LineWriter(int descriptor, std::size_t capacity, DropNotice notice)
    : queue_(std::make_shared<Queue>()) {
  queue_->capacity = capacity;
  thread_ = quiet_thread([queue = queue_, descriptor, describe = std::move(notice)] {
    queue->write_until_closed(descriptor, describe);
  });
}

LineWriter::~LineWriter() {
  std::unique_lock lock{queue_->mutex};
  queue_->closed = true;
  queue_->changed.notify_all();
  if (queue_->changed.wait_for(lock, std::chrono::seconds{1}, [&] { return queue_->finished; })) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void LineWriter::write(std::string line) {
  const std::scoped_lock lock{queue_->mutex};
  if (queue_->overflow > 0 || queue_->bytes >= queue_->capacity) {
    ++queue_->overflow;
    ++queue_->dropped;
    return;
  }
  queue_->bytes += line.size();
  queue_->lines.push_back(std::move(line));
  queue_->changed.notify_all();
}

std::uint64_t LineWriter::dropped() const {
  const std::scoped_lock lock{queue_->mutex};
  return queue_->dropped;
}

std::size_t LineWriter::queued_bytes() const {
  const std::scoped_lock lock{queue_->mutex};
  return queue_->bytes;
}

}  // namespace consul_sync
