#pragma once

#include <algorithm>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cli/flags.h"
#include "cli/help.h"

namespace consul_sync::mocks {

inline constexpr int bad_usage_status = 3;

/// What one of the harness's programs says about itself.
struct ProgramUsage {
  std::string name;
  std::string operands;
  std::string summary;
  std::string reference;  ///< Printed after the flags.

  /// Prints a mistake in the command line, and returns the exit status for it.
  [[nodiscard]] int report(const std::string& mistake) const {
    fmt::print(stderr, "{0}: {1}\nSee `{0} --help`.\n", name, mistake);
    return bad_usage_status;
  }

  /// Reads the command line. Returns an exit status if it asked for help or the version, or has a mistake.
  [[nodiscard]] std::optional<int> parse(cli::Flags flags, int argc, char** argv) const {
    bool wants_help = false;
    bool wants_version = false;
    flags.toggle("help", wants_help, "Show this.");
    flags.toggle("version", wants_version, "Show the version.");
    const auto parsed = flags.parse(std::vector<std::string>{argv + std::min(argc, 1), argv + argc});
    if (wants_help) {
      fmt::print("Usage: {} [FLAGS]{}\n\n{}\n{}\n{}", name, operands, summary, cli::flags_help(flags),
                 reference);
      return 0;
    }
    if (wants_version) {
      fmt::print("{} " CONSUL_SYNC_VERSION "\n", name);
      return 0;
    }
    if (!parsed) return report(parsed.error().message);
    return {};
  }
};

}  // namespace consul_sync::mocks
