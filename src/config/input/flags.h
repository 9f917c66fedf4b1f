#pragma once

#include <map>
#include <optional>
#include <string>

#include "config/input/options.h"
#include "config/jobspec/node.h"
#include "config/jobspec/variables.h"

namespace consul_sync::input {

/// The options that were typed as `NAME=VALUE`, taken apart.
struct Flags {
  jobspec::VariableInputs variables{};
  std::map<std::string, std::string> facts{};
  std::map<std::string, int> ports{};  ///< By `LABEL` or `SCOPE/LABEL`.
};

Result<Flags> parse_flags(const Options& options);

/// 1 to 65535.
std::optional<int> parse_port(std::string_view text);

/// The node as this host, its configurations and then the flags describe it.
jobspec::Node describe_node(const Options& options, const Flags& flags, hcl::Diagnostics& diagnostics);

}  // namespace consul_sync::input
