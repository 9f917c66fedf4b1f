#include "source/docker/name_claims.h"

namespace consul_sync::docker {

std::vector<std::string> NameClaims::claim(const std::string& id, const container::ImageNames& names) {
  const bool is_new = !claims_.contains(id) || claims_.at(id).names != names;
  claims_[id] = {names, TimePoint::max()};
  return is_new ? sharers_of(names) : std::vector<std::string>{};
}

std::vector<std::string> NameClaims::release(const std::string& id, TimePoint when) {
  const auto found = claims_.find(id);
  if (found == claims_.end() || found->second.until <= when) return {};
  found->second.until = when;
  return sharers_of(found->second.names);
}

std::optional<NameClaims::Rival> NameClaims::rival_of(const container::ImageNames& names,
                                                      TimePoint now) const {
  std::optional<Rival> longest;
  for (const auto& [id, other] : claims_) {
    if (other.until > (longest ? longest->until : now) && names.shared_with(other.names)) longest = other;
  }
  return longest;
}

void NameClaims::forget_released(TimePoint now) {
  std::erase_if(claims_, [&](const auto& entry) { return entry.second.until <= now; });
}

std::vector<std::string> NameClaims::sharers_of(const container::ImageNames& names) const {
  std::vector<std::string> ids;
  for (const auto& [id, other] : claims_) {
    if (other.until == TimePoint::max() && names.shared_with(other.names)) ids.push_back(id);
  }
  return ids;
}

}  // namespace consul_sync::docker
