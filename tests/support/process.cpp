#include "support/process.h"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace consul_sync::testing {
namespace {

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name{text.substr(0, text.find('='))};
    if (name.starts_with("CONSUL_") || name.starts_with("NOMAD_") || added.contains(name)) continue;
    entries.emplace_back(text);
  }
  for (const auto& [name, value] : added) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

void reset_signals() {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
}

}  // namespace

Process::Process(Command command) {
  auto environment = environment_with(command.env);
  const auto argv = pointers_to(command.args);
  const auto envp = pointers_to(environment);
  const std::string files[] = {streams_.write("in", command.input), streams_.write("out", ""),
                               streams_.write("err", "")};
  const auto parent = getpid();

  pid_ = fork();
  if (pid_ < 0) throw std::system_error{errno, std::generic_category(), "fork"};
  if (pid_ > 0) {
    setpgid(pid_, pid_);
    return;
  }
  // Other threads may have held locks at the fork, so nothing below allocates.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  reset_signals();
  for (const int stream : {0, 1, 2}) {
    dup2(open(files[stream].c_str(), stream == 0 ? O_RDONLY : O_WRONLY | O_APPEND), stream);
  }
  closefrom(3);
  if (getppid() == parent && (command.cwd.empty() || chdir(command.cwd.c_str()) == 0)) {
    execvpe(argv[0], argv.data(), envp.data());
  }
  _exit(127);
}

Process::~Process() {
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

// The child is left unreaped until the destructor, so that its ID cannot pass to another process.
std::optional<int> Process::exit_status() const {
  siginfo_t info{};
  waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT);
  if (info.si_pid == 0) return {};
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

bool Process::running() const { return !exit_status(); }

void Process::signal(int number) const { kill(pid_, number); }

std::string Process::out() const { return contents_of(streams_ / "out"); }

std::string Process::err() const { return contents_of(streams_ / "err"); }

Finished Process::wait(Duration limit) const {
  if (!eventually([this] { return !running(); }, limit)) {
    throw std::runtime_error{"the child has not ended; it wrote:\n" + out() + err()};
  }
  return {*exit_status(), out(), err()};
}

bool is_on_path(const std::string& program) {
  const char* const path = std::getenv("PATH");
  std::istringstream folders{path == nullptr ? "" : path};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((std::filesystem::path{folder} / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

}  // namespace consul_sync::testing
