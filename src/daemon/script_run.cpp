#include "daemon/script_run.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <string_view>

#include <fcntl.h>
#include <unistd.h>

namespace consul_sync::daemon {

Result<ScriptRun> ScriptRun::start(Launch launch, std::size_t max_output) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("cannot make a pipe for the script");
  Descriptor ours{ends[0]};
  const Descriptor theirs{ends[1]};
  fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  launch.output = theirs.get();
  return spawn(launch).map([&](pid_t leader) { return ScriptRun{leader, std::move(ours), max_output}; });
}

ScriptRun::~ScriptRun() {
  if (pipe_) kill(-pid_, SIGKILL);
}

void ScriptRun::read_output() {
  // One read empties a pipe, and a script that never stops writing cannot keep us here.
  std::array<char, 65536> buffer;
  const auto count = read(pipe_.get(), buffer.data(), buffer.size());
  at_end_ = count == 0;
  if (count <= 0) return;
  const auto kept = std::min<std::size_t>(count, max_output_ - output_.size());
  output_.append(buffer.data(), kept);
  truncated_ = truncated_ || std::cmp_less(kept, count);
}

std::string ScriptRun::output() const {
  constexpr std::string_view mark = "\n[truncated]";
  if (!truncated_ || max_output_ < mark.size()) return output_;
  return output_.substr(0, max_output_ - mark.size()).append(mark);
}

}  // namespace consul_sync::daemon
