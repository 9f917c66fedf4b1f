#include "daemon/child.h"

#include <tuple>

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace consul_sync::daemon {
namespace {

/// Returns when we are continued, or at once where there is no shell that could do so.
void suspend(pid_t target) {
  sigset_t stop;
  sigset_t before;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTSTP);
  kill(target, SIGTSTP);
  pthread_sigmask(SIG_UNBLOCK, &stop, &before);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

Result<Child> Child::start(const Launch& launch) {
  // Its orphans come to us whether or not we are PID 1, so none lingers in its group as a zombie.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  return spawn(launch).map([](pid_t pid) { return Child{pid}; });
}

Child::Child(pid_t pid) : pid_(pid), terminal_(open("/dev/tty", O_RDONLY | O_CLOEXEC)) {}

bool Child::group_alive() const { return running() || kill(-pid_, 0) == 0; }

void Child::notice(const ProcessChange& change) {
  if (change.pid != pid_ || !running()) return;
  if (change.kind == ProcessChange::Kind::stopped) {
    follow_stop(change.number);
    return;
  }
  end_ = change;
  std::ignore = pass_terminal(pid_, getpgrp());
}

void Child::forward(Signal signal) const {
  const bool for_the_job = signal.from_terminal || signal.number == SIGCONT;
  if (running()) kill(for_the_job ? -pid_ : pid_, signal.number);
}

void Child::signal_group(int number) const { kill(-pid_, number); }

void Child::follow_stop(int signal) const {
  if (!terminal_) return;
  const bool wants_terminal = signal == SIGTTIN || signal == SIGTTOU;
  // Where two of its processes ask at once, the second's signal can come after it was given the terminal.
  if (!wants_terminal || !(has_terminal(pid_) || pass_terminal(getpgrp(), pid_))) {
    const bool had_terminal = pass_terminal(pid_, getpgrp());
    if (signal == SIGSTOP && !had_terminal) return;  // Someone's own doing, and theirs to undo.
    // While the child had the terminal, the rest of our pipeline did not hear Ctrl-Z.
    suspend(had_terminal ? 0 : getpid());
    // It would only stop again. The SIGCONT that brings our job forward is passed on to it.
    if (wants_terminal && !has_terminal(getpgrp())) return;
  }
  signal_group(SIGCONT);
}

bool Child::has_terminal(pid_t group) const { return terminal_ && tcgetpgrp(terminal_.get()) == group; }

bool Child::pass_terminal(pid_t from, pid_t to) const {
  return has_terminal(from) && tcsetpgrp(terminal_.get(), to) == 0;
}

}  // namespace consul_sync::daemon
