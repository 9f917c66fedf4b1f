#pragma once

#include <map>
#include <string>

#include "config/fields/file.h"
#include "config/input/options.h"
#include "config/jobspec/node.h"
#include "config/jobspec/variables.h"

namespace consul_sync::input {

/// The parsed form of the options that are given as `NAME=VALUE`.
struct Settings {
  jobspec::VariableInputs variables{};  ///< Without the files, which are read only if there is a job.
  std::map<std::string, std::string> facts{};
  std::map<std::string, int> ports{};  ///< By `LABEL` or `SCOPE/LABEL`.
};

/// Checks all the options, and reads no file.
Result<Settings> parse_settings(const Options& options);

inline fields::Streams streams_of(const Options& options) {
  return options.allow_streams ? fields::Streams::allowed : fields::Streams::refused;
}

/// Builds the node from this host's facts, then from the node configurations, and then from the options.
jobspec::Node describe_node(const Options& options, const Settings& settings, hcl::Diagnostics& diagnostics);

}  // namespace consul_sync::input
