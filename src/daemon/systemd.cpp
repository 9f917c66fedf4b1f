#include "daemon/systemd.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <utility>

#include <sys/socket.h>
#include <sys/un.h>

#include "base/posix.h"
#include "base/text.h"

namespace consul_sync::daemon {
namespace {

constexpr auto start_poll_interval = std::chrono::milliseconds{100};
constexpr auto resend_interval = std::chrono::seconds{1};

bool has_started(const Report& report) {
  return report.inputs.all_tried && !report.agent_error &&
         std::ranges::none_of(report.services, [](const ServiceStatus& service) {
           return !service.leaving && service.state == SyncState::pending;
         });
}

// The whole protocol is one datagram. Linking libsystemd for it would slow the start of every command.
Result<> send_datagram(const std::string& socket_name, std::string_view text) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const auto length = socket_name.copy(address.sun_path, sizeof address.sun_path);
  if (socket_name.starts_with('@')) address.sun_path[0] = '\0';
  const Descriptor sender{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  if (!sender ||
      sendto(sender.get(), text.data(), text.size(), 0, reinterpret_cast<const sockaddr*>(&address),
             static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + length)) < 0) {
    return system_failure("cannot notify systemd at " + printable(socket_name));
  }
  return {};
}

}  // namespace

SystemdNotifier::SystemdNotifier(const Daemon& daemon, std::string socket)
    : daemon_(daemon),
      socket_(std::move(socket)),
      next_due_(socket_.empty() ? TimePoint::max() : TimePoint{}) {}

void SystemdNotifier::advance() {
  if (Clock::now() < next_due_) return;
  started_ = started_ || has_started(daemon_.report());
  if (!started_) {
    next_due_ = Clock::now() + start_poll_interval;
  } else {
    next_due_ = send("READY=1") ? TimePoint::max() : Clock::now() + resend_interval;
  }
}

void SystemdNotifier::report_stopping() {
  if (!socket_.empty()) send("STOPPING=1");
}

bool SystemdNotifier::send(std::string_view state) {
  const auto sent = send_datagram(socket_, state);
  if (!sent && !std::exchange(failure_logged_, true)) daemon_.log(LogLevel::warning, sent.error().message);
  return sent.has_value();
}

}  // namespace consul_sync::daemon
