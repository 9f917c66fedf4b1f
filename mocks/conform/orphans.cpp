#include "conform/orphans.h"

#include <charconv>
#include <csignal>
#include <filesystem>
#include <system_error>

#include <sys/prctl.h>
#include <sys/wait.h>

namespace consul_sync::mocks::conform {
namespace {

std::set<pid_t> own_children() {
  std::set<pid_t> children;
  std::error_code problem;
  for (std::filesystem::directory_iterator entry{"/proc", problem}, end; entry != end;
       entry.increment(problem)) {
    const auto name = entry->path().filename().string();
    pid_t pid = 0;
    std::from_chars(name.data(), name.data() + name.size(), pid);
    // This fails for any process that is not our child.
    if (siginfo_t info{}; pid > 0 && waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0)
      children.insert(pid);
  }
  return children;
}

}  // namespace

OrphanKeeper::OrphanKeeper() : inherited_(own_children()) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

OrphanKeeper::~OrphanKeeper() {
  // The children of a killed child become ours, so this is repeated.
  for (bool killed_any = true; killed_any;) {
    killed_any = false;
    for (const pid_t child : own_children()) {
      if (inherited_.contains(child) || kill(child, SIGKILL) != 0) continue;
      waitpid(child, nullptr, 0);
      killed_any = true;
    }
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

}  // namespace consul_sync::mocks::conform
