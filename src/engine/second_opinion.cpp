#include "engine/second_opinion.h"

#include <algorithm>

namespace consul_sync {

SecondOpinion::Verdict SecondOpinion::add(const CheckId& check, ProbeResult result) {
  auto& entry = entries_[check];
  if (entry.fails() != (result.health == Health::critical))
    entry = {.other = entry.other_passes() ? std::nullopt : entry.other};
  entry.own = std::move(result);
  if (is_writer_ && entry.differs() && !entry.is_disputed()) ++entry.disagreements;
  auto verdict = verdict_of(check, entry);
  // Only a failure is reported later, so no other output is kept.
  if (!entry.fails()) std::string{}.swap(entry.own.output);
  return verdict;
}

void SecondOpinion::declared(const Service& service) {
  for (const auto& check : service.checks) {
    const auto found = entries_.find(check.id);
    if (found == entries_.end()) continue;
    auto& entry = found->second;
    entry.own.service = service.id;
    entry.own.key = check_key(service, check.id);
    entry.other.reset();
    entry.disagreements = 0;
  }
}

std::vector<SecondOpinion::Verdict> SecondOpinion::hear_standby(const StandbyReport& standby, TimePoint now) {
  forget_obsolete(now);
  // A longer gap means that we were paused or cut off, which says nothing about the standby.
  constexpr Duration longest_gap = std::chrono::seconds{5};
  const auto elapsed = is_writer_ ? std::min(now - heard_at_, longest_gap) : Duration{};
  heard_at_ = now;
  is_writer_ = true;

  std::vector<Verdict> changed;
  const bool had_standby = std::exchange(has_standby_, standby.note.has_value());
  for (auto& [check, entry] : entries_) {
    const auto before = health_of(entry, had_standby);
    take_standbys_result(entry, standby, elapsed);
    if (health_of(entry, has_standby_) != before) changed.push_back(verdict_of(check, entry));
  }
  return changed;
}

/// A standby's failure counts for as long as its note has it. Its pass counts only while it keeps saying so,
/// but also outlasts a restart of the standby.
void SecondOpinion::take_standbys_result(Entry& entry, const StandbyReport& standby, Duration elapsed) {
  std::optional<Health> noted;
  if (standby.note && standby.note->results.contains(entry.own.key))
    noted = standby.note->results.at(entry.own.key);
  if (entry.fails()) entry.silence += elapsed;

  if (noted == Health::critical) {
    entry.other = noted;
  } else if (noted && standby.is_fresh && entry.fails()) {
    entry.other = noted;
    entry.silence = {};
  } else if (!entry.other_passes() || entry.silence >= patience) {
    entry.other.reset();
  }
  if (!entry.differs()) entry.disagreements = 0;
}

std::map<CheckKey, WriterNote::Finding> SecondOpinion::findings() const {
  using enum WriterNote::Finding;
  std::map<CheckKey, WriterNote::Finding> found;
  for (const auto& [check, entry] : entries_) {
    if (entry.is_disputed()) {
      found.emplace(entry.own.key, entry.fails() ? only_writer_fails : only_standby_fails);
    } else if (entry.fails() && has_standby_) {
      found.emplace(entry.own.key, fails);
    }
  }
  return found;
}

std::map<CheckKey, Health> SecondOpinion::hear_writer(const std::map<CheckKey, WriterNote::Finding>& findings,
                                                      TimePoint now) {
  using enum WriterNote::Finding;
  forget_obsolete(now);
  is_writer_ = has_standby_ = false;
  std::map<CheckKey, Health> results;
  for (auto& [check, entry] : entries_) {
    const auto found = findings.find(entry.own.key);
    const bool is_mentioned = found != findings.end();
    if (entry.fails() || (is_mentioned && is_probed_(entry.own.service, check)))
      results.emplace(entry.own.key, entry.own.health);
    // If we take over, the writer's pass counts as a standby's, so that its restart costs no health.
    const bool is_disputed =
        is_mentioned && found->second == (entry.fails() ? only_standby_fails : only_writer_fails);
    entry.other.reset();
    if (is_disputed) entry.other = entry.fails() ? Health::passing : Health::critical;
    entry.disagreements = is_disputed ? disagreements_in_dispute : 0;
    entry.silence = {};
  }
  return results;
}

std::vector<DisputedCheck> SecondOpinion::disputed() const {
  std::vector<DisputedCheck> all;
  for (const auto& [check, entry] : entries_) {
    if (entry.is_disputed()) all.push_back(dispute_of(check, entry));
  }
  return all;
}

std::vector<std::pair<DisputedCheck, std::string>> SecondOpinion::take_new_disputes() {
  std::vector<std::pair<DisputedCheck, std::string>> begun;
  for (auto& [check, entry] : entries_) {
    if (!std::exchange(entry.was_announced, entry.is_disputed()) && entry.is_disputed())
      begun.emplace_back(dispute_of(check, entry), entry.own.output);
  }
  return begun;
}

std::optional<Health> SecondOpinion::health_of(const Entry& entry, bool has_standby) {
  if (!entry.fails() || entry.other == Health::critical) return entry.own.health;
  // The other's pass may be older than our failure. Only a dispute shows that it is not.
  if (entry.other) return entry.is_disputed() ? entry.other : std::nullopt;
  return has_standby && entry.silence < patience ? std::nullopt : std::optional{Health::critical};
}

SecondOpinion::Verdict SecondOpinion::verdict_of(const CheckId& check, const Entry& entry) const {
  const auto health = health_of(entry, has_standby_);
  const auto* preface =
      health == entry.own.health ? "" : "Another consul-sync passes this check. The writer got: ";
  return {entry.own.service, check, health, preface + entry.own.output};
}

DisputedCheck SecondOpinion::dispute_of(const CheckId& check, const Entry& entry) const {
  return {entry.own.service, check, entry.fails() == is_writer_};
}

/// A failure does not expire, because it may still have to be reported.
void SecondOpinion::forget_obsolete(TimePoint now) {
  std::erase_if(entries_, [&](const auto& pair) {
    const auto& [check, entry] = pair;
    return entry.fails() ? !is_probed_(entry.own.service, check) : entry.own.expires_at <= now;
  });
}

}  // namespace consul_sync
