#include "daemon/child.h"

#include <tuple>

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace consul_sync::daemon {
namespace {

/// Sends SIGTSTP to `target`, which includes us, and returns when we are continued. If no shell could
/// continue us, the kernel discards the signal, and this returns at once.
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
  // This makes the child's orphans our children, so that we reap them and none stays in its group as a
  // zombie.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  return spawn(launch).map([](pid_t pid) { return Child{pid}; });
}

Child::Child(pid_t pid) : pid_(pid), terminal_(open("/dev/tty", O_RDONLY | O_CLOEXEC)) {}

bool Child::group_alive() const { return running() || kill(-pid_, 0) == 0; }

void Child::handle(const ProcessChange& change) {
  if (change.pid != pid_ || !running()) return;
  if (change.kind == ProcessChange::Kind::stopped) {
    handle_stop(change.number);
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

void Child::handle_stop(int signal) const {
  if (!terminal_) return;
  const bool wants_terminal = signal == SIGTTIN || signal == SIGTTOU;
  // If two of its processes use the terminal at once, the second can stop after the group was given it.
  if (!wants_terminal || !(has_terminal(pid_) || pass_terminal(getpgrp(), pid_))) {
    const bool had_terminal = pass_terminal(pid_, getpgrp());
    // Someone stopped the child on purpose, and it is up to them to continue it.
    if (signal == SIGSTOP && !had_terminal) return;
    // While the child had the terminal, Ctrl-Z did not reach the rest of our pipeline, so that is stopped
    // too.
    suspend(had_terminal ? 0 : getpid());
    // In the background the child would only stop again. It gets the SIGCONT that `fg` sends us.
    if (wants_terminal && !has_terminal(getpgrp())) return;
  }
  signal_group(SIGCONT);
}

bool Child::has_terminal(pid_t group) const { return terminal_ && tcgetpgrp(terminal_.get()) == group; }

bool Child::pass_terminal(pid_t from, pid_t to) const {
  return has_terminal(from) && tcsetpgrp(terminal_.get(), to) == 0;
}

}  // namespace consul_sync::daemon
