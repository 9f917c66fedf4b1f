#include "cli/wait.h"

#include <chrono>
#include <cstddef>
#include <string>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"
#include "cli/status_text.h"
#include "cli/wording.h"
#include "model/describe.h"

namespace consul_sync::cli {

void declare_wait(Flags& flags, std::optional<Duration>& wait) {
  flags.option("wait", "DURATION", into(wait),
               "Wait until the services are passing in the catalog. Exit with status 1 if that takes longer "
               "than DURATION.");
}

status::Query query_for(const Declared& declared) {
  status::Query query{.owner = declared.owner, .desired = &declared.desired, .workloads = declared.workloads};
  if (!declared.may_prune) query.others = status::Query::Others::shown;
  for (const auto& group : declared.filtered) {
    for (const auto& name : group.services)
      query.left_out.push_back({name, {status::Cause::Kind::filtered, group.message}});
  }
  for (const auto& omission : declared.omissions)
    query.left_out.push_back({omission.service, status::cause_of(omission), omission.container});
  for (std::size_t i = 0; i < declared.errors.size(); ++i) {
    query.left_out.push_back(
        {declared.bad_inputs[i], {status::Cause::Kind::bad_input, declared.errors[i].message}});
  }
  return query;
}

Result<status::Survey> survey_with_progress(const std::function<Result<status::Survey>()>& look,
                                            Duration limit, Console& console) {
  return status::survey_until_passing(look, limit, [&](std::size_t services, Duration left) {
    console.progress(fmt::format("Waiting for {}, {} left...",
                                 services > 0 ? counted(services, "service") : "the agent",
                                 format_duration(std::chrono::ceil<std::chrono::seconds>(left))));
  });
}

Result<> require_passing(const status::Survey& survey, Duration waited) {
  if (survey.all_passing()) return {};
  std::string reasons;
  for (const auto& finding : survey.findings) {
    if (!finding.delays_wait()) continue;
    reasons += fmt::format("  {}{}\n{}{}", describe(finding.service), node_text(finding),
                           causes_text(finding.causes, finding.service),
                           causes_text(finding.warnings, finding.service));
  }
  if (reasons.empty())
    reasons = survey.findings.empty() ? "  no service is registered\n" : "  a service is not registered\n";
  reasons.pop_back();
  return fail(Error::Kind::timed_out,
              fmt::format("not passing in the catalog after {}:\n{}", format_duration(waited), reasons));
}

Result<> wait_until_serving(Target& target, const Declared& declared, Duration limit, Console& console) {
  const auto query = query_for(declared);
  const auto look = [&] { return status::survey(target, query); };
  return survey_with_progress(look, limit, console).and_then([&](const status::Survey& survey) {
    return require_passing(survey, limit);
  });
}

void warn_of_missing_writers(std::span<const status::Writer> writers, Console& console) {
  for (const auto& [owner, description, standby, note] : writers) {
    if (!description) {
      console.warn(fmt::format(
          R"(cannot tell whether anyone probes the checks of the owner {}: {}; if ACLs are on, the token needs key_prefix "consul-sync/" {{ policy = "read" }})",
          in_quotes(owner.str()), description.error().message));
    } else if (!*description) {
      console.warn(
          fmt::format("no writer is alive for the owner {}, so no one is probing its checks, and each keeps "
                      "its present status; start `consul-sync run --catalog`",
                      in_quotes(owner.str())));
    }
  }
}

}  // namespace consul_sync::cli
