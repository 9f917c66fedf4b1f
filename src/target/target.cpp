#include "target/target.h"

#include <utility>

namespace consul_sync {

Result<Observed> observe(Target& target, std::vector<Secret> tokens) {
  tokens.emplace(tokens.begin());
  Observed observed;
  for (const auto& token : tokens) {
    auto listing = target.list(token);
    if (!listing) return fail(listing.error());
    observed.add(std::move(*listing));
  }
  return observed;
}

}  // namespace consul_sync
