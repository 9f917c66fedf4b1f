#include "config/jobspec/unsupported.h"

#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync::jobspec {
namespace {

hcl::Diagnostic runs_only_at_times(hcl::Range where, std::string_view when) {
  return hcl::warning(
      where, fmt::format("Nomad registers these services only {}, but here they are always declared", when),
      "give each service a check, or register them only while the command runs");
}

}  // namespace

Warnings unsupported_in_job(const fields::Fields& job) {
  Warnings warnings;
  const auto type = job.value_tree("type");
  if (job.has("periodic")) {
    warnings.push_back(runs_only_at_times(job.range_of("periodic"), "during each run of a periodic job"));
  } else if (job.has("parameterized")) {
    warnings.push_back(runs_only_at_times(job.range_of("parameterized"), "while a dispatched job runs"));
  } else if (type.text == "batch" || type.text == "sysbatch") {
    warnings.push_back(runs_only_at_times(type.range, "until a batch job finishes"));
  }
  if (job.has("multiregion")) {
    warnings.push_back(
        hcl::warning(job.range_of("multiregion"),
                     "multiregion is not read, so its count, datacenters and meta do not apply"));
  }
  return warnings;
}

Warnings unsupported_in_task(const fields::Fields& task) {
  if (!task.has("schedule")) return {};
  return {runs_only_at_times(task.range_of("schedule"), "during the task's schedule")};
}

Warnings unsupported_choice_of_consul(const fields::Fields& block) {
  Warnings warnings;
  for (const auto* key : {"cluster", "partition"}) {
    const auto chosen = block.value_tree(key);
    if (chosen.text.empty() || chosen.text == "default") continue;
    warnings.push_back(hcl::warning(
        chosen.range, fmt::format("{} is not applied: services go to the agent that is in use", key),
        fmt::format("make sure that this agent belongs to the {} {}", key, in_quotes(chosen.text))));
  }
  return warnings;
}

}  // namespace consul_sync::jobspec
