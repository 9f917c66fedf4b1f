#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync::mocks {

inline constexpr int bad_usage = 3;

inline int complain_of_usage(const CLI::App& app, const std::string& complaint) {
  fmt::print(stderr, "{0}: {1}\nSee `{0} --help`.\n", app.get_name(), complaint);
  return bad_usage;
}

/// CLI11 reports what a misspelt flag leads to, such as a missing one, ahead of the flag itself.
inline std::string first_mistake(const CLI::App& app, const CLI::ParseError& error) {
  std::vector<std::string> flags;
  for (const auto* option : app.get_options()) {
    if (option->nonpositional()) flags.push_back(option->get_name());
  }
  for (const auto& word : app.remaining()) {
    if (word.starts_with('-') && word != "--") {
      return fmt::format("unknown flag {}; the flags are {}", in_quotes(word), fmt::join(flags, ", "));
    }
  }
  return printable(error.what());
}

/// Returns the exit status if there is nothing more to do: after help, the version or a mistake.
inline std::optional<int> parse_command_line(CLI::App& app, int argc, char** argv) {
  app.set_version_flag("--version", app.get_name() + " " CONSUL_SYNC_VERSION);
  try {
    app.parse(argc, argv);
    return {};
  } catch (const CLI::Success& answered) {
    return app.exit(answered);
  } catch (const CLI::ParseError& error) {
    return complain_of_usage(app, first_mistake(app, error));
  }
}

}  // namespace consul_sync::mocks
