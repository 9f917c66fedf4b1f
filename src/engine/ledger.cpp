#include "engine/ledger.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "model/ids.h"
#include "model/marks.h"
#include "target/agent/observe.h"

namespace consul_sync {

Result<Ledger::Touched> Ledger::set(Workload workload) {
  const auto id = workload.id;
  auto canary = workload.canary ? Boxed{workload} : Boxed<Workload>{};
  auto registrations = admit(std::move(workload));
  if (!registrations) {
    refusals_.insert_or_assign(id, registrations.error());
    return fail(registrations.error());
  }
  refusals_.erase(id);
  auto& record = workloads_[id];
  record.declared = true;
  record.canary = std::move(canary);

  auto dropped = record.ids;
  for (const auto& held : dropped) release(entries_.at(held));
  for (const auto& registration : *registrations) dropped.erase(registration.service.id);

  Touched touched;
  for (const auto& gone : dropped) retire(entries_.at(gone), touched);
  for (auto& registration : *registrations) declare(std::move(registration), touched);
  return touched;
}

Ledger::Touched Ledger::remove(const WorkloadId& workload) {
  refusals_.erase(workload);
  const auto record = workloads_.find(workload);
  if (record == workloads_.end()) return {};
  Touched touched;
  for (const auto& id : std::set{record->second.ids}) {
    auto& entry = entries_.at(id);
    release(entry);
    retire(entry, touched);
  }
  record->second = {.ids = std::move(record->second.ids)};
  if (record->second.ids.empty()) workloads_.erase(record);
  return touched;
}

Result<Ledger::Touched> Ledger::promote(const WorkloadId& workload) {
  const auto record = declared_record(workload);
  if (!record) return fail(record.error());
  if (!(*record)->canary) return Touched{};
  auto promoted = *(*record)->canary;
  promoted.canary = false;
  return set(std::move(promoted));
}

Result<Ledger::Touched> Ledger::set_maintenance(const WorkloadId& workload, const MaintenanceWish& wish) {
  const auto record = declared_record(workload);
  if (!record) return fail(record.error());
  (*record)->maintenance = wish.reason;
  Touched touched;
  for (const auto& id : (*record)->ids) {
    auto& entry = entries_.at(id);
    if (entry.leaving) continue;
    entry.maintenance = wish;
    touched.push_back(&entry);
  }
  return touched;
}

Entry& Ledger::add_leftover(const Service& registered) {
  auto& entry = enter({{}, {.name = registered.name, .id = registered.id}});
  entry.leaving = true;
  return entry;
}

void Ledger::forget(const ServiceId& id) {
  if (const auto entry = entries_.extract(id)) unlist(entry.mapped());
}

Entry* Ledger::find(const ServiceId& id) {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

const std::set<ServiceId>& Ledger::ids_of(const WorkloadId& workload) const {
  static const std::set<ServiceId> none;
  const auto record = workloads_.find(workload);
  return record == workloads_.end() ? none : record->second.ids;
}

const Entry* Ledger::holder_of(const ServiceId& id) const {
  const auto declared = [&](const ServiceId& key) {
    const auto found = entries_.find(key);
    return found == entries_.end() || found->second.leaving ? nullptr : &found->second;
  };
  return find_holder(declared, id);
}

std::vector<const Entry*> Ledger::declared_at_endpoint_of(const Service& service) const {
  const auto hash = endpoint_hash(service);
  std::vector<const Entry*> found;
  for (auto at = by_endpoint_.lower_bound({hash, {}}); at != by_endpoint_.end() && at->first == hash; ++at) {
    if (const auto& entry = entries_.at(at->second); same_endpoint(entry.service, service))
      found.push_back(&entry);
  }
  return found;
}

std::vector<Secret> Ledger::tokens() const {
  std::vector<Secret> tokens;
  for (const auto& [id, entry] : entries_) note_token(tokens, entry.service);
  return tokens;
}

std::optional<Error> Ledger::refusal_of(const WorkloadId& workload) const {
  const auto found = refusals_.find(workload);
  if (found == refusals_.end()) return {};
  return found->second;
}

bool Ledger::has_unknown_workload() const {
  return std::ranges::any_of(refusals_, [&](const auto& refusal) {
    const auto record = workloads_.find(refusal.first);
    return record == workloads_.end() || !record->second.declared;
  });
}

Result<std::vector<Registration>> Ledger::admit(Workload workload) const {
  if (workload.id.empty()) return fail(Error::Kind::invalid, "a workload needs an ID");
  auto registrations = resolve(std::move(workload), owner_, lease_);
  if (!registrations) return registrations;
  for (const auto& registration : *registrations) {
    if (auto free = claims_.check(registration); !free) return fail(free.error());
  }
  return registrations;
}

Result<Ledger::Record*> Ledger::declared_record(const WorkloadId& workload) {
  const auto record = workloads_.find(workload);
  if (record != workloads_.end() && record->second.declared) return &record->second;
  return fail(Error::Kind::not_found, "no workload " + in_quotes(workload.str()) + " is declared");
}

void Ledger::claim(const Registration& registration) {
  claims_.add(registration);
  by_endpoint_.emplace(endpoint_hash(registration.service), registration.service.id);
}

void Ledger::release(const Entry& entry) {
  if (entry.leaving) return;
  claims_.remove(entry);
  by_endpoint_.erase({endpoint_hash(entry.service), entry.service.id});
}

void Ledger::declare(Registration registration, Touched& touched) {
  claim(registration);
  const auto& service = registration.service;
  auto* before = find(service.id);
  const bool stays = before != nullptr && !before->leaving;
  const bool same_token = !stays || before->service.token == service.token;
  if (stays && same_token &&
      marks::value_of(before->service, marks::digest_key) == marks::value_of(service, marks::digest_key) &&
      before->service.checks == service.checks) {
    before->service.origin = service.origin;
    return;
  }
  if (stays && !service.sidecar) retire_sidecar(*before, touched);

  const auto maintenance = workloads_.at(registration.workload).maintenance;
  auto& entry = enter(std::move(registration));
  entry.leaving = false;
  // The agent goes on using the token that registered a service.
  entry.force |= !same_token;
  if (!stays && maintenance) entry.maintenance = MaintenanceWish{maintenance};
  touched.push_back(&entry);
}

void Ledger::retire(Entry& entry, Touched& touched) {
  if (entry.leaving) return;
  entry.leaving = true;
  entry.progress = Entry::Progress::declared;
  ++entry.revision;
  entry.maintenance.reset();
  entry.failures.end();
  touched.push_back(&entry);
  retire_sidecar(entry, touched);
}

// The agent forgets that a sidecar belongs to its parent when it restarts, so each is removed by its own ID.
void Ledger::retire_sidecar(const Entry& parent, Touched& touched) {
  const auto& sidecar = parent.service.sidecar;
  if (!sidecar) return;
  // The same edit may have declared it as a service of its own.
  if (const auto* own = find(sidecar->id); own != nullptr && !own->leaving) return;
  auto& entry =
      enter({parent.workload, {.name = sidecar->name, .id = sidecar->id, .token = parent.service.token}});
  entry.leaving = true;
  entry.passes_at_failure = parent.passes_at_failure;
  touched.push_back(&entry);
}

// What was known of the agent's side of this ID stays; the rest starts afresh.
Entry& Ledger::enter(Registration registration) {
  const auto id = registration.service.id;
  const auto [slot, is_new] = entries_.try_emplace(id);
  auto& entry = slot->second;
  if (!is_new && entry.workload != registration.workload) unlist(entry);
  workloads_[registration.workload].ids.insert(id);
  static_cast<Registration&>(entry) = std::move(registration);
  entry.progress = Entry::Progress::declared;
  ++entry.revision;
  entry.failures.end();
  return entry;
}

void Ledger::unlist(const Entry& entry) {
  const auto record = workloads_.find(entry.workload);
  record->second.ids.erase(entry.service.id);
  if (record->second.ids.empty() && !record->second.declared) workloads_.erase(record);
}

}  // namespace consul_sync
