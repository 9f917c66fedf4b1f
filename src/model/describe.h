#pragma once

#include <string>
#include <string_view>

#include "consul_sync/workload.h"

namespace consul_sync {

/// Returns the service's source, unless that is a file. The reader has named the files, but does not know
/// which container a service stands for.
std::string_view container_of(const Service& service);

/// Returns `"web" (ID)`, or `"web" (ID) from CONTAINER`, which is how messages name a service.
std::string describe(const Service& service);

/// Returns the check's name in quotes, or its ID if the agent has not named it yet.
std::string describe(const CheckState& check);

/// Returns the start of a probe's output, safe to print on one line.
std::string one_line_excerpt(std::string_view output);

/// Returns a colon and that excerpt, or "" if there is no output.
std::string output_excerpt(std::string_view output);

}  // namespace consul_sync
