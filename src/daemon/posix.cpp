#include "daemon/posix.h"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

namespace consul_sync::daemon {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

tl::unexpected<Error> system_failure(std::string_view what) {
  const auto reason = std::generic_category().message(errno);
  return fail(Error::Kind::unreachable, fmt::format("{}: {}", what, reason));
}

void wait_readable(std::span<const int> descriptors, TimePoint until) {
  std::vector<pollfd> entries;
  entries.reserve(descriptors.size());
  for (const int descriptor : descriptors) entries.push_back({.fd = descriptor, .events = POLLIN});
  const auto now = Clock::now();
  const auto wait = std::clamp(until, now, now + std::chrono::hours{1}) - now;
  poll(entries.data(), entries.size(),
       static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(wait).count()));
}

}  // namespace consul_sync::daemon
