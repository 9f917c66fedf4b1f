#include "base/process.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/signal_names.h"
#include "base/text.h"

namespace consul_sync {
namespace {

constexpr int cannot_run_status = 127;

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> variables_with(const Environment& added) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : added) variables.push_back(fmt::format("{}={}", name, value));
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view variable{*each};
    if (!added.contains(std::string{variable.substr(0, variable.find('='))}))
      variables.emplace_back(variable);
  }
  return variables;
}

std::string cannot_run(const Launch& launch) { return "cannot run " + in_quotes(launch.args.at(0)); }

// The next three functions run between fork and exec. Another thread may have held any lock at the fork, so
// they make only system calls.

void reset_signals() {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

void redirect_descriptors(const Descriptor& output) {
  close(STDIN_FILENO);
  open("/dev/null", O_RDWR);  // This gets the lowest free number, which is standard input's.
  for (const int number : {STDOUT_FILENO, STDERR_FILENO}) dup2(output ? output.get() : STDIN_FILENO, number);
  closefrom(STDERR_FILENO + 1);
}

void write_once(int descriptor, const void* data, std::size_t size) {
  [[maybe_unused]] const auto written = write(descriptor, data, size);
}

/// Forks. The child calls `prepare` and runs the program. If that fails, it calls `on_failure` with `errno`.
template <class Prepare, class OnFailure>
Result<pid_t> fork_and_exec(const Launch& launch, Prepare prepare, OnFailure on_failure) {
  auto args = launch.args;
  auto variables = variables_with(launch.environment);
  const auto arg_pointers = null_terminated(args);
  const auto variable_pointers = null_terminated(variables);
  const auto what = cannot_run(launch);

  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) return system_failure(what);
  // Both processes make the group, so that it exists whichever of them runs first.
  setpgid(pid, pid);
  if (pid > 0) return pid;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  prepare();
  reset_signals();
  execvpe(arg_pointers[0], arg_pointers.data(), variable_pointers.data());
  on_failure(errno);
  _exit(cannot_run_status);
}

}  // namespace

Result<pid_t> spawn(const Launch& launch) {
  // A child that fails writes its errno to this pipe. A successful exec closes the pipe with nothing in it.
  const auto what = cannot_run(launch);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure(what);
  const Descriptor read_end{ends[0]};
  Descriptor write_end{ends[1]};
  auto pid =
      fork_and_exec(launch, [] {}, [&](int number) { write_once(write_end.get(), &number, sizeof number); });
  write_end = {};

  int problem = 0;
  if (!pid || TEMP_FAILURE_RETRY(read(read_end.get(), &problem, sizeof problem)) <= 0) return pid;
  waitpid(*pid, nullptr, 0);
  errno = problem;
  auto failure = system_failure(what);
  if (problem == ENOENT) failure.value().kind = Error::Kind::not_found;
  return failure;
}

Result<pid_t> spawn_in_background(const Launch& launch, const Descriptor& output) {
  const auto prefix = cannot_run(launch) + ": ";
  const auto explain = [&](int number) {
    const std::string_view reason = strerrordesc_np(number);
    write_once(STDERR_FILENO, prefix.data(), prefix.size());
    write_once(STDERR_FILENO, reason.data(), reason.size());
  };
  return fork_and_exec(launch, [&] { redirect_descriptors(output); }, explain);
}

std::string describe_end(const ProcessChange& end) {
  return end.kind == ProcessChange::Kind::exited ? fmt::format("exited with {}", end.number)
                                                 : "was killed by " + signal_name(end.number);
}

ProcessChange ProcessChange::from_status(pid_t pid, int status) {
  if (WIFEXITED(status)) return {pid, Kind::exited, WEXITSTATUS(status)};
  if (WIFSIGNALED(status)) return {pid, Kind::killed, WTERMSIG(status)};
  return {pid, Kind::stopped, WSTOPSIG(status)};
}

std::vector<ProcessChange> reap() {
  std::vector<ProcessChange> changes;
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED | __WNOTHREAD)) > 0;)
    changes.push_back(ProcessChange::from_status(pid, status));
  return changes;
}

}  // namespace consul_sync
