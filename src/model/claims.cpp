#include "model/claims.h"

#include <fmt/format.h>

#include "base/text.h"
#include "model/ids.h"

namespace consul_sync {

std::vector<Claims::Key> Claims::keys_of(const Service& service) {
  std::vector<Key> keys;
  for (const auto* part : with_sidecar(service)) {
    if (!is_hashed(service.id)) keys.push_back({"service", lowercase(part->id.str())});
    for (const auto& declared : part->checks) {
      if (!is_hashed(declared.id)) keys.push_back({"check", lowercase(declared.id.str())});
    }
  }
  return keys;
}

Result<> Claims::check(const Registration& registration) const {
  for (const auto& key : keys_of(registration.service)) {
    const auto held = holders_.find(key);
    if (held == holders_.end() || held->second.workload == registration.workload) continue;
    const auto& [workload, origin] = held->second;
    return fail(invalid(registration.service,
                        fmt::format("service {}: the {} ID {} is used twice; it is also declared {}",
                                    in_quotes(registration.service.name), key.what, in_quotes(key.id),
                                    origin.empty() ? "by workload " + in_quotes(workload.str())
                                                   : "at " + printable(origin))));
  }
  return {};
}

void Claims::add(const Registration& registration) {
  for (auto& key : keys_of(registration.service)) {
    holders_.insert_or_assign(std::move(key), Holder{registration.workload, registration.service.origin});
  }
}

void Claims::remove(const Registration& registration) {
  for (const auto& key : keys_of(registration.service)) holders_.erase(key);
}

}  // namespace consul_sync
