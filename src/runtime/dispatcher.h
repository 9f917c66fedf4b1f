#pragma once

#include <cstddef>
#include <memory>
#include <thread>

#include "consul_sync/registrar.h"
#include "runtime/event_queue.h"

namespace consul_sync {

/// Delivers events in order from its own thread, so that a slow log or callback delays no heartbeat.
class Dispatcher {
 public:
  explicit Dispatcher(const SyncOptions& options, std::size_t capacity = EventQueue::default_capacity);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher() { stop(); }

  void post(Event event);

  /// Gives the waiting events a moment to go out, and ends the thread. If the callback itself calls this, no
  /// further event goes out.
  void stop();

 private:
  struct Delivery;

  std::shared_ptr<Delivery> delivery_;  ///< Shared with the thread, whose callback may destroy this object.
  std::jthread thread_;
};

}  // namespace consul_sync
