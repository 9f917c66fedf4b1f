#include "agent/catalog.h"

#include <utility>

#include "base/text.h"

namespace consul_sync::mocks {

Catalog::Catalog(const FakeOptions& options, const Acl& acl) : profile_(options.profile), acl_(acl) {
  checks_["serfhealth"].state = {.id = "serfHealth",
                                 .name = "Serf Health Status",
                                 .health = Health::passing,
                                 .output = "Agent alive and reachable",
                                 .node = options.node};
}

void Catalog::sync_changes(LocalState& local) {
  const auto changes = std::exchange(local.unsynced, {});
  for (const auto& id : changes.services) {
    if (const auto held = local.services().find(id); held != local.services().end()) {
      put(held->second);
    } else {
      erase_service(id, changes);
    }
  }
  for (const auto& id : changes.checks) {
    if (const auto* held = local.find_check(id)) {
      put(*held);
    } else if (checks_.erase(lowercase(id.str())) > 0) {
      ++checks_index_;
    }
  }
  may_differ_ |= services_.size() != local.services().size() || checks_.size() != local.checks().size() + 1;
}

void Catalog::sync_all(LocalState& local) {
  if (!std::exchange(may_differ_, false)) return;
  for (const auto& [key, listed] : services_) {
    const auto& id = listed.service->id;
    const auto* held = local.find_service(id);
    if (held == nullptr) {
      local.unsynced.services.insert(id);
    } else if (held->enable_tag_override && held->tags != listed.service->tags) {
      local.set_tags(id, listed.service->tags);
    }
  }
  sync_changes(local);
  for (const auto& [id, held] : local.services()) put(held);
  for (const auto& [id, held] : local.checks()) {
    const auto listed = checks_.find(lowercase(id.str()));
    if (listed == checks_.end() || listed->second.state.health != held.state.health) put(held);
  }
}

void Catalog::set_tags(const ServiceId& id, Tags tags) {
  const auto listed = services_.find(lowercase(id.str()));
  if (listed == services_.end()) return;
  auto service = *listed->second.service;
  service.tags = std::move(tags);
  listed->second.service = std::make_shared<const Service>(std::move(service));
  ++services_index_;
  may_differ_ = true;
}

void Catalog::put(const HeldService& held) {
  if (!accepts(held.token, held.service->name)) {
    may_differ_ = true;
    return;
  }
  auto& listed = services_[lowercase(held.service->id.str())];
  if (!listed.service || *listed.service != *held.service) ++services_index_;
  listed = held;
}

void Catalog::put(const HeldCheck& held) {
  const auto& service = held.state.service;
  if (!accepts(held.token, held.service_name) ||
      (!service.empty() && !services_.contains(lowercase(service.str())))) {
    may_differ_ = true;
    return;
  }
  checks_[lowercase(held.state.id.str())] = ListedCheck::of(held);
  ++checks_index_;
}

void Catalog::erase_service(const ServiceId& id, const LocalState::Changes& changes) {
  const auto key = lowercase(id.str());
  const auto listed = services_.find(key);
  if (listed == services_.end()) return;
  // Consul 1.7 removes a service with the token that last registered it. Later agents use their own token.
  const auto last = changes.removal_tokens.find(id);
  const auto& token = last != changes.removal_tokens.end() ? last->second : listed->second.token;
  if (profile_ == Profile::v1_7 && !accepts(token, listed->second.service->name)) return;
  // The entry may be a case twin's, which the agent still has.
  may_differ_ |= listed->second.service->id != id;
  services_.erase(listed);
  ++services_index_;
  checks_index_ += std::erase_if(checks_, [&](const auto& entry) {
    const auto& service = entry.second.state.service.str();
    return service.size() == key.size() && lowercase(service) == key;
  });
}

bool Catalog::accepts(const Secret& token, const std::string& service_name) const {
  const auto caller = acl_.identify(token);
  return caller && caller->may_on_check(Access::write, service_name);
}

}  // namespace consul_sync::mocks
