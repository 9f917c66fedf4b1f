#include "target/target.h"

#include <utility>

namespace consul_sync {

std::vector<Result<Outcome>> Target::write_all(std::span<const Action* const> actions, const NodeName& node) {
  std::vector<Result<Outcome>> results;
  for (const auto* action : actions) results.push_back(write(*action, node));
  return results;
}

std::vector<Result<>> Target::report_all(std::span<const CheckResult> results) {
  std::vector<Result<>> sent;
  for (const auto& result : results) sent.push_back(report(result));
  return sent;
}

Result<Observed> observe(Target& target, std::vector<Secret> tokens) {
  tokens.emplace(tokens.begin());
  Observed observed;
  for (const auto& token : tokens) {
    auto lists = target.list(token);
    if (!lists) return fail(lists.error());
    observed.add(std::move(*lists));
  }
  return observed;
}

}  // namespace consul_sync
