#pragma once

#include <string>
#include <vector>

#include "cli/style.h"
#include "status/diagnose.h"

namespace consul_sync::cli {

/// Lists the services under their owners, says why any is not serving, and ends with a summary line.
std::string status_text(const status::Findings& findings, Style style);

/// Returns a summary such as `3 services: 2 serving, 1 not serving`.
std::string totals_text(const status::Findings& findings);

/// One indented entry for each of a service's causes, with the output of its failing checks.
std::string causes_text(const std::vector<status::Cause>& causes, const Service& service);

/// Returns words such as ` on node web-1` in a report on the whole cluster, and otherwise "".
std::string node_text(const status::Finding& finding);

/// The cause's message, followed by what the user can do about it.
std::string cause_with_advice(const status::Cause& cause, const Service& service);

/// Sentences on the service's checks that are in warning, and on how it disagrees with the inputs.
std::vector<std::string> remarks_on(const status::Finding& finding);

}  // namespace consul_sync::cli
