#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/types.h"

namespace consul_sync::cli {

/// Checks and stores a flag's value. An error says what was expected (`a number from 1 to 65535`), and the
/// parser adds the flag and what it was given.
using Reader = std::function<Result<>(const std::string& value)>;

struct Flag {
  std::string name;   ///< Without its dashes.
  std::string value;  ///< What help calls the value. Empty for a switch.
  std::string help;
  Reader read;
  bool repeats{};  ///< If false, a second, different value is an error.
  std::string heading{};
  bool takes_boolean{};  ///< A switch that may also be written as `--name=false`.
};

/// A command's flags and operands, bound to variables that outlive the parse.
class Flags {
 public:
  /// Sets the heading under which help lists the flags that are declared next.
  void heading(std::string title);

  void toggle(std::string name, bool& target, std::string help);
  /// A switch that also takes `=true` and `=false`, as in programs written in Go.
  void boolean(std::string name, bool& target, std::string help);
  void option(std::string name, std::string value, Reader read, std::string help);
  void repeated(std::string name, std::string value, Reader read, std::string help);

  /// Gives the error message for a flag that does not exist but that people try. A declared flag wins.
  void refuse(std::string name, std::string message);

  /// Collects the words that are not flags. Without this call, such a word is an error.
  void operands(std::vector<std::string>& target);
  /// Collects the words after `--`. Without this call, they are operands.
  void trailing(std::vector<std::string>& target);

  [[nodiscard]] const std::vector<Flag>& all() const { return flags_; }

  /// Not thread-safe, because getopt keeps global state.
  [[nodiscard]] Result<> parse(std::span<const std::string> words) const;

 private:
  std::vector<Flag> flags_;
  std::map<std::string, std::string> refusals_;
  std::string heading_{"Flags"};
  std::vector<std::string>* operands_{};
  std::vector<std::string>* trailing_{};
};

/// Explains the flags that people expect of consul-sync's commands, such as --token and --dry-run.
void refuse_common_guesses(Flags& flags);

// Readers that store a value in a variable. They refuse empty text: it is nearly always a shell variable that
// was not set.

Reader into(std::string& text);
Reader into(std::optional<std::string>& text);
Reader into(std::vector<std::string>& list);
/// `KEY=VALUE`. A later value replaces an earlier one.
Reader into(std::map<std::string, std::string>& pairs);
/// In Go's syntax, and not negative.
Reader into(std::optional<Duration>& duration);
/// The same, and not zero.
Reader into_positive(std::optional<Duration>& duration);
Reader into(std::optional<int>& number, int least, int most);

/// For a reader of your own: the error that says what the value should have been.
[[nodiscard]] tl::unexpected<Error> expecting(std::string what);

/// An error that makes the program exit with the status for bad usage.
[[nodiscard]] tl::unexpected<Error> bad_usage(std::string message);

}  // namespace consul_sync::cli
