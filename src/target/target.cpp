#include "target/target.h"

#include <utility>

namespace consul_sync {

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
