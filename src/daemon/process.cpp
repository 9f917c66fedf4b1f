#include "daemon/process.h"

#include <array>
#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "config/input/options.h"
#include "daemon/signals.h"

namespace consul_sync::daemon {
namespace {

std::vector<std::string> variables_with(Environment added) {
  added.merge(input::process_environment());
  std::vector<std::string> variables;
  variables.reserve(added.size());
  for (const auto& [name, value] : added) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// These run between fork and exec, where another thread may have held any lock: system calls only.

void reset_signals() {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

/// Closes all descriptors but the standard three and `kept`, and returns the new number of that.
int isolate_descriptors(int output, int kept) {
  constexpr int first_free = STDERR_FILENO + 1;
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(kept, first_free);
  fcntl(first_free, F_SETFD, FD_CLOEXEC);
  closefrom(first_free + 1);
  return first_free;
}

/// If the program cannot be run, writes `errno` to `verdict`. Success closes it unwritten.
[[noreturn]] void become(char** args, char** variables, std::optional<int> output, pid_t parent,
                         int verdict) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  if (output) verdict = isolate_descriptors(*output, verdict);
  reset_signals();
  execvpe(args[0], args, variables);
  const int problem = errno;
  [[maybe_unused]] const auto written = write(verdict, &problem, sizeof problem);
  _exit(EXIT_FAILURE);
}

}  // namespace

Result<pid_t> spawn(const Launch& launch) {
  auto args = launch.args;
  auto variables = variables_with(launch.environment);
  auto arg_pointers = null_terminated(args);
  auto variable_pointers = null_terminated(variables);
  const auto what = "cannot run " + in_quotes(args.at(0));

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure(what);
  const Descriptor verdict{ends[0]};
  Descriptor childs_end{ends[1]};

  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) return system_failure(what);
  if (pid == 0)
    become(arg_pointers.data(), variable_pointers.data(), launch.output, parent, childs_end.get());
  childs_end = {};

  int problem = 0;
  if (TEMP_FAILURE_RETRY(read(verdict.get(), &problem, sizeof problem)) <= 0) return pid;
  waitpid(pid, nullptr, 0);
  errno = problem;
  auto failure = system_failure(what);
  if (problem == ENOENT) failure.value().kind = Error::Kind::not_found;
  return failure;
}

std::string describe_end(const ProcessChange& end) {
  return end.kind == ProcessChange::Kind::exited ? fmt::format("exited with status {}", end.number)
                                                 : "was killed by " + signal_name(end.number);
}

std::vector<ProcessChange> reap() {
  using Kind = ProcessChange::Kind;
  std::vector<ProcessChange> changes;
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
    if (WIFEXITED(status)) changes.push_back({pid, Kind::exited, WEXITSTATUS(status)});
    if (WIFSIGNALED(status)) changes.push_back({pid, Kind::killed, WTERMSIG(status)});
    if (WIFSTOPPED(status)) changes.push_back({pid, Kind::stopped, WSTOPSIG(status)});
  }
  return changes;
}

}  // namespace consul_sync::daemon
