#include "config/jobspec/unsupported.h"

#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync::jobspec {

fields::Text when_job_runs(const fields::Fields& job) {
  if (job.has("periodic")) return {"during each run of a periodic job", job.range_of("periodic")};
  if (job.has("parameterized")) return {"while a dispatched job runs", job.range_of("parameterized")};
  const auto type = job.value_tree("type");
  if (type.text == "batch" || type.text == "sysbatch") return {"until a batch job finishes", type.range};
  return {};
}

fields::Text when_task_runs(const fields::Fields& task) {
  if (!task.has("schedule")) return {};
  return {"during the task's schedule", task.range_of("schedule")};
}

Warnings unsupported_in_job(const fields::Fields& job) {
  if (!job.has("multiregion")) return {};
  return {hcl::warning(job.range_of("multiregion"),
                       "multiregion is not read, so its count, datacenters and meta do not apply")};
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
