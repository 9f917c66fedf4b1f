#include "daemon/systemd.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include <sys/socket.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/environment.h"
#include "base/text.h"
#include "daemon/unix_socket.h"
#include "model/ids.h"

namespace consul_sync::daemon {
namespace {

constexpr auto start_poll_interval = std::chrono::milliseconds{100};
constexpr auto resend_interval = std::chrono::seconds{1};

/// A service in maintenance mode counts, or else it could never be restarted in that mode.
bool passes_own_checks(const ServiceStatus& service) {
  return service.state == SyncState::synced &&
         std::ranges::all_of(service.checks, [&](const CheckState& check) {
           return check.health == Health::passing || check.id == maintenance_check_id(service.id);
         });
}

/// Returns why this process can write nothing, though it may later.
std::optional<std::string> why_nothing_is_written(const Report& report) {
  if (report.agent_error) return report.agent_error->message;
  const auto& election = report.election;
  if (!election || election->is_this_process) return {};
  if (election->error) return election->error->message;
  if (election->writer) return "the catalog's writer is " + printable(*election->writer);
  return {};
}

bool awaits_service(const Report& report) {
  return std::ranges::any_of(report.services, [&](const ServiceStatus& service) {
    return !service.leaving &&
           (report.ready_needs_health ? !passes_own_checks(service) : service.state == SyncState::pending);
  });
}

/// An agent that fails or an election does not delay the start, and for `run` neither does a bad file or a
/// refused service. systemd would otherwise kill a process that can recover, or that serves other services.
bool has_started(const Report& report) {
  if (!report.inputs.all_tried) return false;
  return why_nothing_is_written(report) || !awaits_service(report);
}

// The whole protocol is one datagram. Linking libsystemd for it would slow the start of every command.
Result<> send_datagram(const std::string& socket_name, std::string_view text) {
  const UnixAddress address{socket_name};
  const auto sender = datagram_socket();
  if (!sender || sendto(sender.get(), text.data(), text.size(), 0, address.get(), address.size()) < 0) {
    return system_failure("cannot notify systemd at " + printable(socket_name));
  }
  return {};
}

}  // namespace

SystemdSettings SystemdSettings::from_environment() {
  SystemdSettings settings{.socket = environment_variable("NOTIFY_SOCKET")};
  const auto watched = environment_variable("WATCHDOG_PID");
  const auto timeout = parse_duration(environment_variable("WATCHDOG_USEC") + "us");
  if (timeout && *timeout > Duration::zero() && (watched.empty() || watched == std::to_string(getpid()))) {
    settings.watchdog = *timeout;
  }
  return settings;
}

SystemdNotifier::SystemdNotifier(SystemdSettings settings, Log log)
    : settings_(std::move(settings)), log_(std::move(log)) {
  if (settings_.socket.empty()) return;
  start_due_ = {};
  if (settings_.watchdog) watchdog_due_ = {};
}

void SystemdNotifier::advance(const std::function<Report()>& report, TimePoint now) {
  if (now < next_due()) return;
  // A report needs the syncer's lock, so a syncer that hangs stops the watchdog's messages too.
  const auto current = report();
  if (now >= start_due_) report_start(current, now);
  if (now >= watchdog_due_) {
    send("WATCHDOG=1");
    watchdog_due_ = after(now, *settings_.watchdog / 3);
  }
}

void SystemdNotifier::report_start(const Report& report, TimePoint now) {
  if (!started_ && has_started(report)) {
    started_ = true;
    if (const auto reason = why_nothing_is_written(report); report.agent_error || awaits_service(report)) {
      log_(LogLevel::warning,
           "telling systemd that the start is complete, though no service can be registered yet: " + *reason);
    }
  }
  if (!started_) {
    start_due_ = now + start_poll_interval;
  } else {
    start_due_ = send("READY=1") ? TimePoint::max() : now + resend_interval;
  }
}

void SystemdNotifier::report_stopping() {
  start_due_ = TimePoint::max();
  if (!settings_.socket.empty()) send("STOPPING=1");
}

bool SystemdNotifier::send(std::string_view state) {
  const auto sent = send_datagram(settings_.socket, state);
  if (!sent && !std::exchange(failure_logged_, true)) log_(LogLevel::warning, sent.error().message);
  return sent.has_value();
}

}  // namespace consul_sync::daemon
