#include "daemon/signals.h"

#include <system_error>

#include <sys/signalfd.h>
#include <unistd.h>

namespace consul_sync::daemon {

void Signals::handle_while_run_starts() {
  for (const int number : {SIGTERM, SIGINT}) std::signal(number, [](int) { _exit(0); });
  std::signal(SIGHUP, [](int) {});
}

void Signals::handle_while_exec_starts() {
  for (const int number : {SIGTERM, SIGINT}) std::signal(number, [](int received) { _exit(128 + received); });
  for (const int number : {SIGHUP, SIGUSR1, SIGUSR2}) std::signal(number, [](int) {});
}

Signals Signals::for_run() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGCHLD}) sigaddset(&signals, number);
  return Signals{signals};
}

Signals Signals::for_exec() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int caused_by_us : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPIPE, SIGXFSZ})
    sigdelset(&signals, caused_by_us);
  return Signals{signals};
}

Signals::Signals(const sigset_t& signals) : descriptor_(signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC)) {
  if (!descriptor_) throw std::system_error{errno, std::generic_category(), "cannot listen for signals"};
  // If our parent left SIGCHLD ignored, the kernel would discard the exit statuses of our children.
  std::signal(SIGCHLD, SIG_DFL);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

std::vector<Signal> Signals::take() {
  std::vector<Signal> arrived;
  for (signalfd_siginfo info{}; read(descriptor_.get(), &info, sizeof info) > 0;)
    arrived.push_back({static_cast<int>(info.ssi_signo), info.ssi_code == SI_KERNEL});
  return arrived;
}

}  // namespace consul_sync::daemon
