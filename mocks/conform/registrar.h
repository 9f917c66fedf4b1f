#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "base/posix.h"
#include "base/process.h"

namespace consul_sync::mocks::conform {

/// The processes of the registrar under test, with their definition file and their output. Each command is
/// the leader of a process group. Methods throw if the system fails.
class RegistrarUnderTest {
 public:
  enum class Role { run, declare };

  explicit RegistrarUnderTest(const std::string& agent_address);
  RegistrarUnderTest(const RegistrarUnderTest&) = delete;
  RegistrarUnderTest& operator=(const RegistrarUnderTest&) = delete;
  /// Asks every process to end, kills those that do not, and deletes the files.
  ~RegistrarUnderTest();

  /// Replaces the definition file in one step.
  void write_declaration(const std::string& text) const;
  void start(Role role, const std::string& command);
  /// Sends SIGKILL to every process, and waits for their end.
  void kill_all();

  /// Collects the processes that have ended. Returns a sentence for each command among them.
  std::vector<std::string> collect();
  // These are as of the last `collect`.
  [[nodiscard]] bool is_declaring() const;
  [[nodiscard]] bool has_processes() const { return !groups_.empty(); }
  [[nodiscard]] bool has_failed() const { return has_failed_; }

  // The commands' standard output and error go to one file. Any thread may call these two.
  [[nodiscard]] std::uintmax_t output_size() const;
  /// Returns at most the last 64 KiB.
  [[nodiscard]] std::string output_since(std::uintmax_t offset) const;

 private:
  struct Group {
    Role role{};
    pid_t leader{};
    bool leader_has_ended{};
  };

  void signal_and_wait(int signal);

  std::filesystem::path folder_;
  Descriptor output_;
  Environment environment_;
  std::list<Group> groups_;
  bool has_failed_{};  // Whether a command has ended with a status other than 0.
};

}  // namespace consul_sync::mocks::conform
