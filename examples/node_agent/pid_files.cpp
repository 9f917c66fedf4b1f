#include "pid_files.h"

#include <csignal>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

namespace example {
namespace {

std::string file_of(const Task& task) { return task.name + ".pid"; }

pid_t pid_of(const Task& task) {
  pid_t pid = 0;
  std::ifstream{file_of(task)} >> pid;
  return pid;
}

/// Starts the command in a session of its own, with no signal blocked. Returns 0 if that fails.
pid_t spawn(const Task& task) {
  std::vector<std::string> words{"env"};
  for (const auto& [name, value] : task.environment) words.emplace_back(name).append("=").append(value);
  words.insert(words.end(), task.command.begin(), task.command.end());
  std::vector<char*> args;
  args.reserve(words.size() + 1);
  for (auto& word : words) args.push_back(word.data());
  args.push_back(nullptr);

  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  pid_t pid = 0;
  const int failure = posix_spawnp(&pid, args[0], nullptr, &attributes, args.data(), environ);
  posix_spawnattr_destroy(&attributes);
  return failure == 0 ? pid : 0;
}

}  // namespace

bool PidFiles::is_running(const Task& task) {
  const int file = open(file_of(task).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool is_locked = flock(file, LOCK_SH | LOCK_NB) != 0;
  close(file);
  // The syncer's scripts are children too, so only the task is waited for.
  if (const pid_t pid = pid_of(task); !is_locked && pid > 0) waitpid(pid, nullptr, WNOHANG);
  return is_locked;
}

void PidFiles::start(const Task& task) {
  const int file = open(file_of(task).c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
  flock(file, LOCK_EX);
  const pid_t pid = spawn(task);
  std::ofstream{file_of(task)} << pid << '\n';
  close(file);
  std::cout << (pid > 0 ? "started " : "cannot start ") << task.name << '\n' << std::flush;
}

void PidFiles::signal(const Task& task, int number) {
  if (const pid_t pid = pid_of(task); pid > 0) kill(-pid, number);
}

}  // namespace example
