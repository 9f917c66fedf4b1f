#pragma once

#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

namespace consul_sync {

/// Starts a thread with every signal blocked, so that signals go only to the host program's own threads.
template <class Work>
std::thread quiet_thread(Work work) {
  struct AllBlocked {
    sigset_t before{};
    AllBlocked() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~AllBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  } const while_starting;
  try {
    return std::thread{std::move(work)};
  } catch (const std::system_error& refusal) {
    throw std::system_error{
        refusal.code(),
        "cannot start a thread; raise the limit on processes (ulimit -u) or on address space (ulimit -v)"};
  }
}

}  // namespace consul_sync
