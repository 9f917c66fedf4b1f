#include "probe/script/own_children.h"

#include <chrono>
#include <thread>

#include <sys/wait.h>

namespace consul_sync::probing {

OwnChildren::~OwnChildren() {
  log_ = {};
  for (int tries = 0; tries < 100 && !running_.empty(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
    reap();
  }
}

Wakeup OwnChildren::wakeup() const {
  if (running_.empty()) return {};
  return {.deadline = TimePoint::clock::now() + std::chrono::milliseconds{25}};
}

std::vector<ProcessChange> OwnChildren::reap() {
  using Kind = ProcessChange::Kind;
  std::vector<ProcessChange> ended;
  std::erase_if(running_, [&](pid_t pid) {
    int status = 0;
    const pid_t reaped = waitpid(pid, &status, WNOHANG);
    if (reaped == pid) {
      ended.push_back(WIFEXITED(status) ? ProcessChange{pid, Kind::exited, WEXITSTATUS(status)}
                                        : ProcessChange{pid, Kind::killed, WTERMSIG(status)});
    } else if (reaped < 0 && log_) {
      std::exchange(log_, {})(
          LogLevel::error,
          "a script's exit status was lost, so its check times out: this program must not "
          "ignore SIGCHLD, and must wait for its own children by their process IDs");
    }
    return reaped != 0;
  });
  return ended;
}

}  // namespace consul_sync::probing
