#include "base/posix.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <climits>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

namespace consul_sync {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

tl::unexpected<Error> system_failure(std::string_view what) {
  const auto reason = std::generic_category().message(errno);
  return fail(Error::Kind::unreachable, fmt::format("{}: {}", what, reason));
}

void Wakeup::add(const Wakeup& other) {
  descriptors.insert(descriptors.end(), other.descriptors.begin(), other.descriptors.end());
  deadline = std::min(deadline, other.deadline);
}

void wait_for(const Wakeup& wakeup) {
  std::vector<pollfd> entries;
  for (const int descriptor : wakeup.descriptors) {
    // Even unused entries count towards the limit on open files, above which poll() fails.
    if (descriptor >= 0) entries.push_back({.fd = descriptor, .events = POLLIN});
  }
  const auto now = TimePoint::clock::now();
  const auto wait = std::clamp(wakeup.deadline, now, now + std::chrono::hours{1}) - now;
  poll(entries.data(), entries.size(),
       static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(wait).count()));
}

Notifier::Notifier() : descriptor_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
  if (!descriptor_) throw std::system_error{errno, std::generic_category(), "cannot create an eventfd"};
}

void Notifier::notify() const { eventfd_write(descriptor_.get(), 1); }

void Notifier::clear() const {
  eventfd_t count = 0;
  eventfd_read(descriptor_.get(), &count);
}

std::string own_host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

void raise_descriptor_limit() {
  constexpr rlim_t enough = 16384;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, enough));
  setrlimit(RLIMIT_NOFILE, &limit);
}

void reserve_standard_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // open() returns the lowest free number. The mode is the opposite of the descriptor's use.
    if (fcntl(number, F_GETFD) < 0)
      open("/dev/null", (number == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
  }
}

}  // namespace consul_sync
