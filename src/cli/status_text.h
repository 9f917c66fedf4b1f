#pragma once

#include <string>
#include <vector>

#include "cli/style.h"
#include "status/diagnose.h"

namespace consul_sync::cli {

/// Lists the services under their owners, says why any is not serving, and ends with a summary line.
std::string status_text(const status::Findings& findings, Style style);

/// One indented entry for each of the service's causes, with the output of its failing checks.
std::string causes_text(const status::Finding& finding);

/// The cause's message, followed by what the user can do about it.
std::string cause_with_advice(const status::Cause& cause, const Service& service);

/// Sentences on how the service disagrees with the inputs.
std::vector<std::string> remarks_on(const status::Finding& finding);

}  // namespace consul_sync::cli
