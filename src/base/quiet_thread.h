#pragma once

#include <csignal>
#include <thread>
#include <utility>

namespace consul_sync {

/// A thread that blocks every signal from birth, so that the host program's signals go where it expects them.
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
