#include "probe/network/probe_threads.h"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/catching.h"
#include "base/duration.h"
#include "base/quiet_thread.h"

namespace consul_sync::probing {
namespace {

/// What a probe's thread and the main loop share. Either may end first.
struct Exchange {
  Cancellation cancellation;
  ProbeResult result;
  std::atomic<bool> has_result{};
};

class ThreadedProbe final : public RunningProbe {
 public:
  ThreadedProbe(std::string subject, std::shared_ptr<Exchange> exchange)
      : subject_(std::move(subject)), exchange_(std::move(exchange)) {}
  ~ThreadedProbe() override { exchange_->cancellation.cancel(); }

  [[nodiscard]] Wakeup wakeup() const override { return {}; }

  std::optional<ProbeResult> poll(std::span<const ProcessChange> /*reaped*/) override {
    if (!exchange_->has_result) return {};
    return exchange_->result;
  }

  [[nodiscard]] std::string describe_timeout(Duration timeout) const override {
    return fmt::format("{}: no answer within {}", subject_, format_duration(timeout));
  }

 private:
  std::string subject_;
  std::shared_ptr<Exchange> exchange_;
};

/// A probe takes two descriptors. A quarter of the process's descriptors are left for everything else.
long thread_limit() {
  constexpr long most = 4096;
  return std::min(sysconf(_SC_OPEN_MAX) * 3 / 8, most);
}

}  // namespace

void Cancellation::watch(int socket) {
  const std::scoped_lock lock{mutex_};
  socket_ = Descriptor{fcntl(socket, F_DUPFD_CLOEXEC, 0)};
  if (cancelled_) shutdown(socket, SHUT_RDWR);
}

void Cancellation::cancel() {
  const std::scoped_lock lock{mutex_};
  cancelled_ = true;
  if (socket_) shutdown(socket_.get(), SHUT_RDWR);
}

bool Cancellation::has_socket() {
  const std::scoped_lock lock{mutex_};
  return static_cast<bool>(socket_);
}

bool Cancellation::is_cancelled() {
  const std::scoped_lock lock{mutex_};
  return cancelled_;
}

ProbeThreads::ProbeThreads() : most_threads_(thread_limit()) {}

ProbeThreads::~ProbeThreads() {
  std::unique_lock lock{shared_->mutex};
  shared_->thread_ended.wait_for(lock, std::chrono::milliseconds{250}, [&] { return shared_->threads == 0; });
}

Result<std::unique_ptr<RunningProbe>> ProbeThreads::start(std::string subject, Body body) {
  auto exchange = std::make_shared<Exchange>();
  auto run = [shared = shared_, exchange, body = std::move(body)] {
    const auto result =
        catching("the probe", [&] { return Result<ProbeResult>{body(exchange->cancellation)}; });
    exchange->result = result ? *result : ProbeResult{Health::critical, result.error().message};
    exchange->has_result = true;
    shared->finished.notify();
    const std::scoped_lock lock{shared->mutex};
    --shared->threads;
    shared->thread_ended.notify_all();
  };

  const std::scoped_lock lock{shared_->mutex};
  if (shared_->threads >= most_threads_) return fail(Error::Kind::throttled, "too many probes are running");
  try {
    quiet_thread(std::move(run)).detach();
  } catch (const std::system_error& refusal) {
    return fail(Error::Kind::throttled, refusal.what());
  }
  ++shared_->threads;
  return std::make_unique<ThreadedProbe>(std::move(subject), std::move(exchange));
}

}  // namespace consul_sync::probing
