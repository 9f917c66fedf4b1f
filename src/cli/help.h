#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

// The text of --help. scripts/manpage turns it into the manual page, and relies on its layout: headings end
// in a colon, and entries are indented.

namespace consul_sync::cli {

std::string program_help(const std::vector<Help>& commands);

std::string command_help(const Help& help, const Flags& flags);

/// Lists the flags under their headings. Each heading follows a blank line.
std::string flags_help(const Flags& flags);

}  // namespace consul_sync::cli
