#include "target/target.h"

#include <utility>

#include "model/ids.h"
#include "model/marks.h"

namespace consul_sync {

CheckKey check_key(const Service& marked, const CheckId& check) {
  // These are 65 bits, which keeps the notes short.
  constexpr std::size_t length = 13;
  return hash_of({marks::value_of(marked, marks::digest_key), check.str()}).substr(0, length);
}

Result<Observed> observe(Target& target, const std::vector<Secret>& tokens) {
  return observe_further(target, {}, {Secret{}}).and_then([&](Observed&& first) {
    return observe_further(target, std::move(first), tokens);
  });
}

Result<Observed> observe_further(Target& target, Observed observed, const std::vector<Secret>& tokens) {
  for (const auto& token : tokens) {
    auto listing = target.list(token);
    if (!listing) return fail(listing.error());
    observed.add(std::move(*listing));
  }
  return observed;
}

}  // namespace consul_sync
