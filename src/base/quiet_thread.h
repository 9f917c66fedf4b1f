#pragma once

#include <csignal>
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
  return std::thread{std::move(work)};
}

}  // namespace consul_sync
