#include "sim/process_view.h"

#include <algorithm>
#include <utility>

#include "model/ids.h"

namespace consul_sync::mocks {
namespace {

std::shared_ptr<const Service> find_by_id(const std::vector<std::shared_ptr<const Service>>& services,
                                          const ServiceId& id) {
  const auto found = std::ranges::find_if(services, [&](const auto& service) { return service->id == id; });
  return found == services.end() ? nullptr : *found;
}

bool has_moved(const SeenCheck& before, const SeenCheck& after) {
  return before.service && after.service && before.service != after.service &&
         (before.service->id != after.service->id || !same_address_and_port(*before.service, *after.service));
}

}  // namespace

void Listing::add_services(const Node& node, const std::vector<Service>& reply) {
  services.reserve(reply.size());
  for (const auto& listed : reply) services.push_back(node.local.services().at(listed.id).service);
}

void Listing::add_checks(const Node& node, const std::vector<CheckState>& reply) {
  checks.reserve(reply.size());
  for (const auto& listed : reply) {
    const auto& [id, held] = *node.local.checks().find(listed.id);
    checks.emplace_back(id, SeenCheck{.service = find_by_id(services, held.state.service),
                                      .holder = held.state.service,
                                      .health = held.state.health,
                                      .was_critical = held.state.health == Health::critical,
                                      .by_operator = made_by_operator(held, node),
                                      .listed = read,
                                      .seen_at = read_at});
  }
}

void ProcessView::listed(const Listing& listing, LogicalTime requested, const std::set<ServiceId>& written) {
  const auto earlier = std::exchange(services_, listing.services);
  for (const auto& id : written) {
    removed(id);
    if (auto kept = find_by_id(earlier, id)) services_.push_back(std::move(kept));
  }
  for (const auto& seen : earlier) {
    if (service(seen->id) == nullptr) gone_[seen->id] = seen;
    if (service(seen->id) != seen.get()) drift_shown_at_[seen->id] = listing.read_at;
  }
  for (auto [id, shown] : listing.checks) {
    shown.without_service = !shown.service;
    shown.during_write = shown.service && written.contains(shown.service->id);
    const auto* known = last_seen(id);
    const bool was_written = known != nullptr && known->service && written.contains(known->service->id);
    if (was_written && has_moved(*known, shown)) {
      before_moves_.emplace_back(id, std::move(shown));
      continue;
    }
    if (was_written || (known != nullptr && known->reported > requested)) {
      shown.health = std::min(shown.health, known->health);
      shown.by_operator = shown.by_operator && known->by_operator;
    }
    store(id, std::move(shown));
  }
  listed_ = listing.read;
}

void ProcessView::listed_again(const Listing& listing, const std::set<ServiceId>& written) {
  for (const auto& shown : listing.services) {
    if (service(shown->id) == nullptr || !written.contains(shown->id)) wrote_service(shown);
  }
  // One part may show a check, and only another its service.
  for (auto& [id, seen] : checks_) {
    if (!seen.service && seen.listed == listed_) seen.service = shared(seen.holder);
  }
  for (auto [id, shown] : listing.checks) {
    if (!shown.service) shown.service = shared(shown.holder);
    const auto* known = check(id);
    if (known == nullptr && !written.contains(shown.holder)) {
      shown.listed = listed_;
      store(id, std::move(shown));
    } else if (known == nullptr || has_moved(*known, shown) || !known->service) {
      before_moves_.emplace_back(id, std::move(shown));
    } else {
      checks_.at(id).health = std::min(known->health, shown.health);
      checks_.at(id).was_critical |= shown.was_critical;
    }
  }
}

void ProcessView::confirmed(TimePoint time) {
  for (auto& [id, seen] : checks_) {
    if (seen.listed == listed_) seen.seen_at = std::max(seen.seen_at, time);
  }
}

void ProcessView::store(const CheckId& id, SeenCheck latest) {
  auto& seen = checks_[id];
  if (!latest.service) latest.service = seen.service;
  // A hashed ID tells at which address the check probes, if the process has ever seen its service.
  if (!latest.service && is_hashed(id) && gone_.contains(latest.holder))
    latest.service = gone_.at(latest.holder);
  if (has_moved(seen, latest)) before_moves_.emplace_back(id, std::move(seen));
  seen = std::move(latest);
}

void ProcessView::wrote_service(std::shared_ptr<const Service> stored) {
  removed(stored->id);
  services_.push_back(std::move(stored));
}

void ProcessView::wrote_check(const ServiceId& service, const CheckId& id, Health health, TimePoint now,
                              bool was_critical) {
  store(id, {.service = shared(service),
             .health = health,
             .was_critical = was_critical,
             .listed = listed_,
             .seen_at = now});
}

void ProcessView::reported(const CheckId& id, Health health, LogicalTime event, TimePoint now) {
  const auto seen = checks_.find(id);
  if (seen == checks_.end()) return;
  seen->second.health = health;
  seen->second.reported = event;
  seen->second.seen_at = std::max(seen->second.seen_at, now);
}

void ProcessView::removed(const ServiceId& id) {
  std::erase_if(services_, [&](const auto& seen) { return seen->id == id; });
}

void ProcessView::removed_check(const CheckId& id) {
  if (const auto seen = checks_.find(id); seen != checks_.end()) seen->second.is_removed = true;
}

std::shared_ptr<const Service> ProcessView::shared(const ServiceId& id) const {
  return find_by_id(services_, id);
}

const Service* ProcessView::service(const ServiceId& id) const { return shared(id).get(); }

const Service* ProcessView::last_seen(const ServiceId& id) const {
  if (const auto* listed = service(id)) return listed;
  const auto found = gone_.find(id);
  return found == gone_.end() ? nullptr : found->second.get();
}

TimePoint ProcessView::drift_shown_at(const ServiceId& id) const {
  const auto found = drift_shown_at_.find(id);
  return found == drift_shown_at_.end() ? TimePoint::min() : found->second;
}

const SeenCheck* ProcessView::last_seen(const CheckId& id) const {
  const auto found = checks_.find(id);
  return found == checks_.end() ? nullptr : &found->second;
}

const SeenCheck* ProcessView::check(const CheckId& id) const {
  const auto* seen = last_seen(id);
  return seen != nullptr && seen->listed == listed_ && !seen->is_removed ? seen : nullptr;
}

std::optional<TimePoint> ProcessView::saw_health(const Service& at, const CheckId& check,
                                                 Health health) const {
  std::optional<TimePoint> latest;
  const auto consider = [&](const CheckId& id, const SeenCheck& seen) {
    if (seen.health > health || !seen.service) return;
    // A hashed ID includes the address that the check probes, wherever someone has moved its service since.
    const bool probes_there = same_address_and_port(*seen.service, at) || (id == check && is_hashed(id));
    // A lease shows that the process is alive, and says nothing about the service.
    if (probes_there && latest < seen.seen_at && id != lease_check_id(seen.service->id)) {
      latest = seen.seen_at;
    }
  };
  for (const auto& [id, seen] : checks_) consider(id, seen);
  for (const auto& [id, seen] : before_moves_) consider(id, seen);
  return latest;
}

}  // namespace consul_sync::mocks
