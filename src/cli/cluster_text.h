#pragma once

#include <string>

#include "cli/style.h"
#include "status/diagnose.h"

namespace consul_sync::cli {

/// Sums up a whole cluster on one screen: failing nodes, then failing services, then the others' names. The
/// findings must be in order of name.
std::string cluster_text(const status::Findings& findings, Style style);

}  // namespace consul_sync::cli
