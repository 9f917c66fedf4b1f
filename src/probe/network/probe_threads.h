#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "probe/prober.h"

namespace consul_sync::probing {

/// Lets the main loop end a probe that is blocked on a socket.
class Cancellation {
 public:
  /// The probe calls this for each socket that it opens.
  void watch(int socket);
  void cancel();
  [[nodiscard]] bool is_cancelled();
  [[nodiscard]] bool has_socket();

 private:
  std::mutex mutex_;
  Descriptor socket_;  // A duplicate, so that its number cannot come to mean another file.
  bool cancelled_{};
};

/// Runs each probe on a thread of its own, because cpp-httplib and the resolver block. A probe that hangs
/// therefore delays no other. No one waits for a cancelled thread: it ends when its call returns.
class ProbeThreads {
 public:
  using Body = std::function<ProbeResult(Cancellation&)>;

  ProbeThreads();
  ProbeThreads(const ProbeThreads&) = delete;
  ProbeThreads& operator=(const ProbeThreads&) = delete;
  /// Gives the threads a moment to end, since the process is about to.
  ~ProbeThreads();

  /// `subject` starts the message of a timeout. The error is `throttled` if descriptors or threads run short.
  Result<std::unique_ptr<RunningProbe>> start(std::string subject, Body body);

  [[nodiscard]] const Notifier& finished() const { return shared_->finished; }

 private:
  struct Shared {
    Notifier finished;
    std::mutex mutex;
    std::condition_variable thread_ended;
    long threads{};
  };

  std::shared_ptr<Shared> shared_{std::make_shared<Shared>()};
  long most_threads_;
};

}  // namespace consul_sync::probing
