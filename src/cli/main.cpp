#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/posix.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/suggest.h"

namespace consul_sync::cli {
namespace {

using Commands = std::vector<std::unique_ptr<Command>>;

Commands all_commands() {
  Commands commands;
  for (const auto make : {
           render_command,
           validate_command,
           plan_command,
           apply_command,
           run_command,
           exec_command,
           serve_command,
           registrator_command,
           status_command,
           maint_command,
           purge_command,
           export_command,
           node_command,
       }) {
    commands.push_back(make());
  }
  return commands;
}

/// Prints the error, if there is one, and returns the exit status.
ExitStatus finish(Console& console, const Result<ExitStatus>& result) {
  if (!result) console.error(result.error().message);
  if (const auto written = console.finish(); !written) {
    console.error(written.error().message);
    return ExitStatus::failed;
  }
  if (result) return *result;
  return result.error().kind == Error::Kind::invalid ? ExitStatus::bad_usage : ExitStatus::failed;
}

/// Prints the text, or the reason why there is none.
ExitStatus print_and_finish(const Result<std::string>& text, const LogFlags& log_flags = {}) {
  Console console{log_flags};
  if (text) console.print(*text);
  return finish(console, text.map([](const std::string&) { return ExitStatus::done; }));
}

ExitStatus run_with_flags(Command& command, std::span<const std::string> words) {
  Flags flags;
  LogFlags log_flags;
  bool wants_help = false;
  command.declare(flags);
  refuse_common_guesses(flags);
  flags.heading("Output");
  log_flags.declare(flags);
  flags.toggle("help", wants_help, "Show this.");

  const auto parsed = flags.parse(words);
  if (wants_help) return print_and_finish(command_help(command.help(), flags));
  if (!parsed) {
    return print_and_finish(bad_usage(fmt::format("{}\nSee `consul-sync {} --help`.", parsed.error().message,
                                                  command.help().name)),
                            log_flags);
  }
  Console console{log_flags};
  return finish(console, command.run(console));
}

bool asks_for_help(const std::string& word) {
  return word == "help" || word == "--help" || word == "-help" || word == "-h";
}

ExitStatus dispatch(std::vector<std::string> words) {
  if (words.size() == 2 && asks_for_help(words[0])) words = {words[1], "--help"};

  std::vector<Help> helps;
  std::vector<std::string> names{"--help", "--version"};
  for (const auto& command : all_commands()) {
    helps.push_back(command->help());
    names.push_back(helps.back().name);
    if (!words.empty() && words[0] == names.back())
      return run_with_flags(*command, std::span{words}.subspan(1));
  }
  if (words.empty()) return print_and_finish(bad_usage("a command is needed\n\n" + program_help(helps)));

  const auto& word = words[0];
  if (asks_for_help(word)) return print_and_finish(program_help(helps));
  if (word == "--version" || word == "-version" || word == "version")
    return print_and_finish("consul-sync " CONSUL_SYNC_VERSION "\n");
  auto hint = did_you_mean(word, names);
  if (hint.empty() && word.starts_with('-')) {
    return print_and_finish(
        bad_usage("the command comes first, and its flags after it\nSee `consul-sync --help`."));
  }
  if (hint.empty()) hint = fmt::format("; the commands are {}", fmt::join(std::span{names}.subspan(2), ", "));
  return print_and_finish(
      bad_usage(fmt::format("unknown command {}{}\nSee `consul-sync --help`.", in_quotes(word), hint)));
}

}  // namespace
}  // namespace consul_sync::cli

// Debian's libcurl loads GnuTLS for protocols that no probe speaks. If GnuTLS finds this function, it skips
// its start-up, which takes 0.7 MiB. A libcurl that uses GnuTLS for HTTPS starts it itself.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int _gnutls_global_init_skip() { return 1; }

int main(int argc, char** argv) {
  consul_sync::reserve_standard_descriptors();
  // Output that cannot be written must not stop an apply half way. A child does not inherit a handler, as it
  // would SIG_IGN.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int) {});
  try {
    return static_cast<int>(consul_sync::cli::dispatch({argv + std::min(argc, 1), argv + argc}));
  } catch (const std::exception& unexpected) {
    std::fprintf(stderr, "error: %s\n", unexpected.what());
    return static_cast<int>(consul_sync::cli::ExitStatus::failed);
  }
}
