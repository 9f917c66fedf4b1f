#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <thread>

namespace consul_sync {

/// Writes lines to a descriptor from a thread of its own, so that callers never wait for a slow reader.
/// When the queue is full, lines are dropped until it has emptied, and a notice is written in their place.
class LineWriter {
 public:
  /// Returns the notice for this many dropped lines. It is called on the writing thread.
  using DropNotice = std::function<std::string(std::uint64_t count)>;

  /// `capacity` is the size of the queue in bytes.
  LineWriter(int descriptor, std::size_t capacity, DropNotice notice);
  LineWriter(const LineWriter&) = delete;
  LineWriter& operator=(const LineWriter&) = delete;
  /// Waits up to a second for the queued lines to be written.
  ~LineWriter();

  /// Queues text that ends in a newline. Any thread may call this.
  void write(std::string line);
  [[nodiscard]] std::size_t queued_bytes() const;
  /// How many lines have been dropped or could not be written.
  [[nodiscard]] std::uint64_t dropped() const;

 private:
  struct Queue;

  std::shared_ptr<Queue> queue_;  ///< Shared with the thread, which outlives this object if it is blocked.
  std::jthread thread_;
};

}  // namespace consul_sync
