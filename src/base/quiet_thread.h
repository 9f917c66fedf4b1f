#pragma once

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <stop_token>
#include <system_error>
#include <thread>
#include <utility>

namespace consul_sync {

/// Gives the calling thread this signal mask, for as long as the object lives.
class ScopedSignalMask {
 public:
  explicit ScopedSignalMask(const sigset_t& mask) { pthread_sigmask(SIG_SETMASK, &mask, &before_); }
  ScopedSignalMask(const ScopedSignalMask&) = delete;
  ScopedSignalMask& operator=(const ScopedSignalMask&) = delete;
  ~ScopedSignalMask() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// Starts a thread with every signal blocked, so that signals go only to the host program's own threads.
/// The work may take a `std::stop_token`.
template <class Work>
std::jthread quiet_thread(Work work) {
  sigset_t all;
  sigfillset(&all);
  const ScopedSignalMask while_starting{all};
  try {
    return std::jthread{std::move(work)};
  } catch (const std::system_error& refusal) {
    throw std::system_error{
        refusal.code(),
        "cannot start a thread; raise the limit on processes (ulimit -u) or on address space (ulimit -v)"};
  }
}

/// Sleeps until that time. Returns false, and at once, if the thread is asked to stop.
inline bool pause_until(const std::stop_token& stop, std::chrono::steady_clock::time_point until) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_until(lock, stop, until, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace consul_sync
