#include "cli/help.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

#include <fmt/format.h>

namespace consul_sync::cli {
namespace {

constexpr std::size_t help_width = 80;

/// Breaks text into lines that follow `lead` or are indented as far. A newline in the text is kept.
std::string wrapped(std::string_view text, const std::string& lead = "") {
  const auto room = help_width - lead.size();
  std::string out = lead;
  while (true) {
    auto length = std::min(text.find('\n'), text.size());
    if (length > room) length = std::min({text.rfind(' ', room), length});
    out.append(text.substr(0, length)).append("\n");
    if (length == text.size()) return out;
    text.remove_prefix(length + 1);
    out.append(lead.size(), ' ');
  }
}

std::string help_entry(std::string_view term, std::string_view text, std::size_t column) {
  return wrapped(text, fmt::format("  {:<{}}  ", term, column));
}

std::string examples_section(const std::vector<Help::Example>& examples) {
  std::string out = "\nExamples:";
  for (const auto& example : examples)
    out += fmt::format("\n  # {}\n  {}\n", example.purpose, example.command_line);
  return out;
}

}  // namespace

std::string program_help(const std::vector<Help>& commands) {
  constexpr std::size_t column = 9;
  std::string out = "Usage: consul-sync COMMAND [FLAGS] [INPUT...]\n\n";
  out += wrapped(
      "Keeps a Consul agent's services equal to what a node's tasks declare.\n\n"
      "An INPUT is a Nomad job or a Consul service-definition file, in HCL or JSON; - for standard input; or "
      "a directory, of which the visible *.hcl, *.nomad, *.job and *.json files count. Only services that "
      "carry our "
      "owner are ever changed or removed.");
  out += "\nCommands:\n";
  for (const auto& command : commands) out += help_entry(command.name, command.summary, column);
  out += "\nFlags:\n";
  out += help_entry("--help", "Show this. After a command, show its flags and examples.", column);
  out += help_entry("--version", "Show the version.", column);
  out += "\nExit status:\n";
  out += help_entry("0", "Done. An eviction under way counts.", column);
  out += help_entry("1", "The agent or an operation failed.", column);
  out += help_entry("2", "plan --detailed-exitcode found changes.", column);
  out += help_entry("3", "Bad usage or input.", column);
  return out + examples_section({{"See what would change", "consul-sync plan web.nomad.hcl --port http=8080"},
                                 {"Make those changes", "consul-sync apply web.nomad.hcl --port http=8080"}});
}

std::string command_help(const Help& help, const Flags& flags) {
  const auto out = fmt::format("Usage: consul-sync {} [FLAGS]{}{}\n\n", help.name,
                               help.operands.empty() ? "" : " ", help.operands);
  return out + wrapped(help.description) + examples_section(help.examples) + flags_help(flags);
}

std::string flags_help(const Flags& flags) {
  constexpr std::size_t column = 26;
  std::string out;
  std::vector<std::string_view> headings;
  for (const auto& flag : flags.all()) {
    if (std::ranges::find(headings, flag.heading) == headings.end()) headings.emplace_back(flag.heading);
  }
  for (const auto heading : headings) {
    out += fmt::format("\n{}:\n", heading);
    for (const auto& flag : flags.all()) {
      if (flag.heading != heading) continue;
      out += help_entry(fmt::format("--{} {}", flag.name, flag.value),
                        flag.help + (flag.repeats ? " May be repeated." : ""), column);
    }
  }
  return out;
}

}  // namespace consul_sync::cli
