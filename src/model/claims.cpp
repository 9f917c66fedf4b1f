#include "model/claims.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "model/ids.h"

namespace consul_sync {
namespace {

/// The service may be as declared, or resolved.
std::vector<Claim> claims_of_service(const Service& service) {
  std::vector<Claim> claims;
  const auto add = [&](Claim::Kind kind, const std::string& id) {
    claims.push_back({{kind, lowercase(id)}, service.origin});
  };
  if (!service.id.empty() && !is_hashed(service.id)) {
    add(Claim::Kind::service, service.id.str());
    if (service.sidecar) add(Claim::Kind::service, sidecar_id(service.id).str());
  }
  for (const auto* part : with_sidecar(service)) {
    for (const auto& check : part->checks) {
      if (!check.id.empty() && !is_hashed(check.id)) add(Claim::Kind::check, check.id.str());
    }
  }
  return claims;
}

std::size_t hash_of_id(const Claim& claim) { return std::hash<std::string>{}(claim.key.id); }

/// `holder` ends the sentence if the other declaration's origin is not known.
std::string describe_clash(const Claim::Key& key, const std::string& other_origin,
                           const std::string& holder) {
  const auto* kind = key.kind == Claim::Kind::workload  ? "workload"
                     : key.kind == Claim::Kind::service ? "service ID"
                                                        : "check ID";
  return fmt::format("the {} {} is used twice; it is also declared {}", kind, in_quotes(key.id),
                     other_origin.empty() ? holder : "at " + printable(other_origin));
}

/// Who holds each ID. It refers to the names and claims that it is given, and copies none.
class HolderIndex {
 public:
  /// A claim that already has a holder stays with that holder.
  void add(std::string_view holder, const Claim& claim) { holders_.try_emplace(&claim, holder); }

  void add_all(std::string_view holder, std::span<const Claim> claims) {
    for (const auto& claim : claims) add(holder, claim);
  }

  /// Returns an error about the first of the claims that someone else holds.
  [[nodiscard]] std::optional<Error> clash(std::string_view holder, std::span<const Claim> claims) const {
    for (const auto& claim : claims) {
      const auto found = holders_.find(&claim);
      if (found == holders_.end() || found->second == holder) continue;
      return Error{
          Error::Kind::invalid,
          fmt::format("{}: error: {}", printable(claim.origin.empty() ? holder : claim.origin),
                      describe_clash(claim.key, found->first->origin, "in " + printable(found->second)))};
    }
    return {};
  }

 private:
  struct ByKey {
    std::size_t operator()(const Claim* claim) const { return hash_of_id(*claim); }
    bool operator()(const Claim* one, const Claim* other) const { return one->key == other->key; }
  };

  std::unordered_map<const Claim*, std::string_view, ByKey, ByKey> holders_;
};

/// Indexes the held claims that their holders would keep if each got what it wants.
HolderIndex claims_kept(const ClaimsByHolder& held, const ClaimsByHolder& wanted) {
  HolderIndex index;
  for (const auto& [holder, claims] : held) {
    const auto wish = wanted.find(holder);
    for (const auto& claim : claims) {
      if (wish == wanted.end() || std::ranges::binary_search(wish->second, claim.key, {}, &Claim::key))
        index.add(holder, claim);
    }
  }
  return index;
}

}  // namespace

Result<> Claims::check(const Registration& registration) const {
  for (const auto& claim : claims_of_service(registration.service)) {
    for (auto [at, end] = holders_.equal_range(hash_of_id(claim)); at != end; ++at) {
      const auto& [workload, service] = *at->second;
      if (workload == registration.workload ||
          std::ranges::count(claims_of_service(service), claim.key, &Claim::key) == 0)
        continue;
      return fail(invalid(registration.service,
                          fmt::format("service {}: {}", in_quotes(registration.service.name),
                                      describe_clash(claim.key, service.origin,
                                                     "by workload " + in_quotes(workload.str())))));
    }
  }
  return {};
}

void Claims::add(const Registration& registration) {
  for (const auto& claim : claims_of_service(registration.service))
    holders_.emplace(hash_of_id(claim), &registration);
}

void Claims::remove(const Registration& registration) {
  for (const auto& claim : claims_of_service(registration.service)) {
    const auto [first, end] = holders_.equal_range(hash_of_id(claim));
    holders_.erase(std::find_if(first, end, [&](const auto& held) { return held.second == &registration; }));
  }
}

std::vector<Claim> claims_of(const std::vector<Workload>& workloads) {
  std::vector<Claim> claims;
  for (const auto& workload : workloads) {
    claims.push_back({{Claim::Kind::workload, workload.id.str()}, {}});
    for (const auto& service : workload.services)
      std::ranges::move(claims_of_service(service), std::back_inserter(claims));
  }
  std::ranges::sort(claims, {}, &Claim::key);
  claims.shrink_to_fit();
  return claims;
}

std::map<std::string, Error> find_clashes(const ClaimsByHolder& held, const ClaimsByHolder& wanted) {
  std::map<std::string, Error> clashes;
  auto candidates = wanted;
  // A refused holder keeps all its IDs. That may refuse another that wanted one of them, so this repeats.
  do {
    auto index = claims_kept(held, candidates);
    for (const auto& [holder, claims] : candidates) {
      if (auto error = index.clash(holder, claims)) {
        clashes.emplace(holder, std::move(*error));
      } else {
        index.add_all(holder, claims);
      }
    }
  } while (std::erase_if(candidates, [&](const auto& entry) { return clashes.contains(entry.first); }) > 0);
  return clashes;
}

std::vector<std::string> find_displaced(const ClaimsByHolder& held, const ClaimsByHolder& granted) {
  HolderIndex index;
  for (const auto& [holder, claims] : granted) index.add_all(holder, claims);
  std::vector<std::string> displaced;
  for (const auto& [holder, claims] : held) {
    if (index.clash(holder, claims)) displaced.push_back(holder);
  }
  return displaced;
}

}  // namespace consul_sync
