#include "conform/registrar.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>

#include "base/polling.h"

namespace consul_sync::mocks::conform {
namespace {

namespace fs = std::filesystem;

// The definition file has a folder to itself, so that a registrar can watch that folder.
constexpr auto declared_file = "declared/services.json";
constexpr auto output_file = "output";
constexpr std::chrono::seconds time_to_end{5};

std::runtime_error failure_of_system(std::string_view what) {
  return std::runtime_error{system_failure(what).value().message};
}

fs::path make_folder() {
  auto path = fs::absolute(fs::temp_directory_path() / "consul-sync-conform-XXXXXX").string();
  if (mkdtemp(path.data()) == nullptr) throw failure_of_system("cannot make " + path);
  fs::create_directory((fs::path{path} / declared_file).parent_path());
  return path;
}

}  // namespace

RegistrarUnderTest::RegistrarUnderTest(const std::string& agent_address)
    : folder_(make_folder()),
      output_(open((folder_ / output_file).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)),
      environment_{{"CONSUL_HTTP_ADDR", agent_address},
                   {"CONSUL_HTTP_SSL", "false"},
                   {"CONSUL_SYNC_DECLARED", folder_ / declared_file}} {
  if (!output_) throw failure_of_system("cannot make a file in " + folder_.string());
}

RegistrarUnderTest::~RegistrarUnderTest() {
  signal_and_wait(SIGTERM);
  kill_all();
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void RegistrarUnderTest::write_declaration(const std::string& text) const {
  const auto draft = folder_ / "draft";
  std::ofstream file{draft};
  file << text;
  file.close();
  if (!file) throw failure_of_system("cannot write " + draft.string());
  fs::rename(draft, folder_ / declared_file);
}

void RegistrarUnderTest::start(Role role, const std::string& command) {
  const auto leader = spawn_in_background({{"/bin/sh", "-c", command}, environment_}, output_);
  if (!leader) throw std::runtime_error{leader.error().message};
  groups_.push_back({role, *leader});
}

void RegistrarUnderTest::kill_all() { signal_and_wait(SIGKILL); }

void RegistrarUnderTest::signal_and_wait(int signal) {
  collect();
  for (const auto& group : groups_) kill(-group.leader, signal);
  for (Polling polling{time_to_end}; has_processes() && !polling.is_over(); collect()) polling.pause();
}

std::vector<std::string> RegistrarUnderTest::collect() {
  std::vector<std::string> ends;
  groups_.remove_if([&](Group& group) {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-group.leader, &status, WNOHANG)) > 0) {
      if (ended != group.leader) continue;
      const auto end = WIFEXITED(status)
                           ? ProcessChange{ended, ProcessChange::Kind::exited, WEXITSTATUS(status)}
                           : ProcessChange{ended, ProcessChange::Kind::killed, WTERMSIG(status)};
      group.leader_has_ended = true;
      has_failed_ |= end.shell_status() != 0;
      ends.push_back(fmt::format("the {} command {}", group.role == Role::run ? "--run" : "--declare",
                                 describe_end(end)));
    }
    // The group's orphans are our children too, so it is empty when there is no child to wait for.
    return ended < 0;
  });
  return ends;
}

bool RegistrarUnderTest::is_declaring() const {
  return std::ranges::any_of(
      groups_, [](const Group& group) { return group.role == Role::declare && !group.leader_has_ended; });
}

std::uintmax_t RegistrarUnderTest::output_size() const { return fs::file_size(folder_ / output_file); }

std::string RegistrarUnderTest::output_since(std::uintmax_t offset) const {
  constexpr std::uintmax_t limit = std::uintmax_t{64} * 1024;
  const auto end = std::max(output_size(), offset);
  std::string text(std::min(end - offset, limit), '\0');
  std::ifstream file{folder_ / output_file};
  file.seekg(static_cast<std::streamoff>(end - text.size())).read(text.data(), std::ssize(text));
  text.resize(file.gcount());
  return text;
}

}  // namespace consul_sync::mocks::conform
