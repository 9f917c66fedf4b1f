#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

// scripts/manpage reads this layout: headings end in a colon, and entries are indented.

namespace consul_sync::cli {

std::string program_help(const std::vector<Help>& commands);

std::string command_help(const Help& help, const Flags& flags);

}  // namespace consul_sync::cli
