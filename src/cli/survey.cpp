#include "cli/survey.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"
#include "cli/status_text.h"
#include "cli/wording.h"
#include "model/describe.h"
#include "target/agent/observe.h"

namespace consul_sync::cli {
namespace {

using namespace std::chrono_literals;

Result<Findings> survey(Agent& agent, const Question& question) {
  const auto tokens =
      question.declared != nullptr ? tokens_of(question.declared->desired) : std::vector<Secret>{};
  return observe(agent, tokens).map([&](const Observed& observed) {
    const auto index = [](CatalogNode node) {
      return Observed{std::move(node.services), std::move(node.checks)};
    };
    return diagnose(
        question, observed,
        observed.services().empty() ? Observed{} : read_catalog(agent, observed.node()).map(index));
  });
}

bool holds_up(const Finding& finding) {
  return finding.awaited && finding.verdict() != Finding::Verdict::serving;
}

// With no input to say what should be there, an empty agent is not yet an answer.
bool nothing_to_await_yet(const Findings& findings, const Question& question) {
  return question.declared == nullptr && std::ranges::none_of(findings, &Finding::awaited);
}

}  // namespace

void declare_wait(Flags& flags, std::optional<Duration>& wait) {
  flags.option("wait", "DURATION", into(wait),
               "Wait until the catalog has the services passing, and end in status 1 if that takes longer.");
}

Result<Findings> survey_until_passing(Agent& agent, const Question& question, Duration limit,
                                      Console& console) {
  const auto deadline = after(std::chrono::steady_clock::now(), limit);
  for (Duration pause = 50ms;; pause = std::min<Duration>(pause * 2, 1s)) {
    auto findings = survey(agent, question);
    const auto left = deadline - std::chrono::steady_clock::now();
    if (left <= 0s || (!findings && !findings.error().retry_can_help())) return findings;

    const auto pending = findings ? static_cast<std::size_t>(std::ranges::count_if(*findings, holds_up)) : 0;
    if (findings && pending == 0 && !nothing_to_await_yet(*findings, question)) return findings;
    console.progress(fmt::format("Waiting for {}, {} left...",
                                 pending > 0 ? counted(pending, "service") : "the agent",
                                 format_duration(std::chrono::ceil<std::chrono::seconds>(left))));
    std::this_thread::sleep_for(std::min<Duration>(pause, left));
  }
}

Result<> require_passing(const Findings& findings, const Question& question, Duration waited) {
  std::string reasons = nothing_to_await_yet(findings, question) ? "  no service is registered\n" : "";
  for (const auto& finding : findings) {
    if (holds_up(finding))
      reasons += fmt::format("  {}\n{}", describe(finding.service), causes_text(finding));
  }
  if (reasons.empty()) return {};
  reasons.pop_back();
  return fail(Error::Kind::timed_out,
              fmt::format("not passing in the catalog after {}:\n{}", format_duration(waited), reasons));
}

}  // namespace consul_sync::cli
