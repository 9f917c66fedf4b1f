#include "daemon/signals.h"

#include <cstring>

#include <fmt/format.h>
#include <sys/signalfd.h>
#include <unistd.h>

namespace consul_sync::daemon {

std::string signal_name(int number) {
  const char* name = sigabbrev_np(number);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", number);
}

Result<Signals> Signals::for_a_daemon() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGCHLD}) sigaddset(&signals, number);
  return catching(signals);
}

Result<Signals> Signals::for_a_parent() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int own_fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPIPE, SIGXFSZ})
    sigdelset(&signals, own_fault);
  return catching(signals);
}

Result<Signals> Signals::catching(const sigset_t& signals) {
  // If our own parent left it ignored, the kernel would discard the exit statuses of our children.
  std::signal(SIGCHLD, SIG_DFL);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  Descriptor opened{signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC)};
  if (!opened) return system_failure("cannot listen for signals");
  return Signals{std::move(opened)};
}

std::vector<Signal> Signals::take() {
  std::vector<Signal> arrived;
  for (signalfd_siginfo info{}; read(descriptor_.get(), &info, sizeof info) > 0;)
    arrived.push_back({static_cast<int>(info.ssi_signo), info.ssi_code == SI_KERNEL});
  return arrived;
}

}  // namespace consul_sync::daemon
