#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/types.h"

namespace consul_sync {

/// Owns an open file descriptor, or none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

 private:
  int number_{-1};
};

/// Returns an error whose message is `what`, followed by the system's description of `errno`.
[[nodiscard]] tl::unexpected<Error> system_failure(std::string_view what);

/// When something next needs attention: as soon as one of the descriptors is readable, or at the deadline.
struct Wakeup {
  std::vector<int> descriptors{};  ///< Negative numbers are skipped.
  TimePoint deadline{TimePoint::max()};

  /// Extends this wakeup so that it also happens whenever `other` does.
  void add(const Wakeup& other);
};

/// Blocks until the wakeup happens. It may return earlier.
void wait_for(const Wakeup& wakeup);

/// A descriptor that any thread can make readable, to end another thread's `wait_for`.
class Notifier {
 public:
  /// Throws `std::system_error` if the process is out of descriptors, as starting a thread would.
  Notifier();

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  void notify() const;
  /// Makes the descriptor unreadable until the next `notify`.
  void clear() const;

 private:
  Descriptor descriptor_;
};

std::string own_host_name();

/// Raises the limit on open descriptors as far as the process may, up to 16,384.
void raise_descriptor_limit();

/// Occupies whichever of descriptors 0 to 2 is closed. Otherwise a socket could get that number, and log
/// lines would be sent to the agent. Using such a descriptor still fails, and a child finds it closed.
void reserve_standard_descriptors();

}  // namespace consul_sync
