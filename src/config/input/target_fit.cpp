#include "config/input/target_fit.h"

#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync::input {

void check_fit(const definition::Contents& contents, const Options& options, hcl::Diagnostics& diagnostics) {
  const auto& services = contents.workload.services;
  for (std::size_t i = 0; i < services.size(); ++i) {
    const auto& ranges = contents.ranges[i];
    if (!ranges || static_cast<bool>(services[i].node) == options.wants_external()) continue;
    const auto* problem = options.wants_external()
                              ? "has no node block, which an external service needs"
                              : "has a node, so it is external, and no agent can register it";
    diagnostics.add(hcl::error(
        ranges->find(Violation::Field::node),
        fmt::format("service {} {}", in_quotes(services[i].name), problem),
        options.wording->advice(
            options.wants_external() ? jobspec::Hint::use_agent : jobspec::Hint::use_catalog, "")));
  }
  if (!options.wants_external()) return;
  for (const auto& check : contents.top_level_checks) {
    diagnostics.add(hcl::error(check.service_range,
                               "a service_id does not say on which node an external service is",
                               "move the check into the service's block"));
  }
}

hcl::Diagnostic not_for_catalog(const ParsedInput& input, const Options& options) {
  return hcl::error(fields::start_of(*input.source),
                    fmt::format("this file holds {}, and so no external service",
                                input.job() != nullptr ? "a Nomad job" : "containers"),
                    options.wording->advice(jobspec::Hint::use_agent, ""));
}

}  // namespace consul_sync::input
