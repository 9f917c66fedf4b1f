#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/interface.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "consul_sync/result.h"

namespace consul_sync::cli {

/// `exec` may also exit with any status of its child.
enum class ExitStatus : int { done = 0, failed = 1, changes_found = 2, bad_usage = 3 };

/// What `--help` prints apart from the flags. The text is wrapped when printed; a blank line starts a
/// paragraph.
struct Help {
  struct Example {
    std::string purpose;
    std::string command_line;
  };

  std::string name;
  std::string operands;  ///< As the usage line shows them, such as `INPUT...`.
  std::string summary;   ///< The command's line in the list of commands.
  std::string description;
  std::vector<Example> examples;
};

class Command : public Interface {
 public:
  [[nodiscard]] virtual Help help() const = 0;

  /// Binds flags and operands to members. Every command also has `--help` and the logging flags.
  virtual void declare(Flags& flags) = 0;

  /// The caller prints a returned error. It then exits with `bad_usage` if the error's kind is `invalid`, and
  /// with `failed` otherwise.
  virtual Result<ExitStatus> run(Console& console) = 0;
};

std::unique_ptr<Command> render_command();
std::unique_ptr<Command> validate_command();
std::unique_ptr<Command> plan_command();
std::unique_ptr<Command> apply_command();
std::unique_ptr<Command> run_command();
std::unique_ptr<Command> exec_command();
std::unique_ptr<Command> serve_command();
std::unique_ptr<Command> registrator_command();
std::unique_ptr<Command> status_command();
std::unique_ptr<Command> maint_command();
std::unique_ptr<Command> purge_command();
std::unique_ptr<Command> export_command();
std::unique_ptr<Command> node_command();

}  // namespace consul_sync::cli
