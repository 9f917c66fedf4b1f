#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "consul_sync/result.h"
#include "consul_sync/types.h"

namespace consul_sync::daemon {

using Clock = TimePoint::clock;

/// An open file descriptor, or none.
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

/// `what`, and the system's words for `errno`.
[[nodiscard]] tl::unexpected<Error> system_failure(std::string_view what);

/// Returns once one of the descriptors can be read, or the time has come. Negative ones are skipped.
void wait_readable(std::span<const int> descriptors, TimePoint until);

}  // namespace consul_sync::daemon
