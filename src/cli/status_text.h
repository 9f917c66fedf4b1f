#pragma once

#include <string>

#include "cli/diagnose.h"
#include "cli/style.h"

namespace consul_sync::cli {

/// The services under their owners, each with why it is not serving, and then a summary line.
std::string status_text(const Findings& findings, Style style);

/// Indented lines, with the checks' output.
std::string causes_text(const Finding& finding);

}  // namespace consul_sync::cli
