#include "sim/referee.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "model/ids.h"
#include "model/marks.h"

namespace consul_sync::mocks {
namespace {

constexpr auto until_further_notice = std::numeric_limits<Moment>::max();

bool carries(const Service& sent, const CheckId& check) {
  return std::ranges::count(sent.checks, check, &Check::id) > 0;
}

}  // namespace

Referee::Referee(const FakeAgent& agent, Secret token, const Intent& intent, Moment& clock,
                 std::function<void()> after_call)
    : core_(Core::of(agent)),
      node_(core_->unlocked_node()),
      agent_(agent.connect(std::move(token))),
      intent_(intent),
      clock_(clock),
      after_call_(std::move(after_call)) {}

template <class Judge, class Send, class Note>
auto Referee::pass_on(const Judge& judge, const Send& send, const Note& note) -> decltype(send()) {
  if (dead_) return fail(Error::Kind::cancelled, "the process has died");
  core_->catch_up();
  judge();
  auto result = send();
  if (result) note();
  after_call_();
  return result;
}

Result<std::vector<Service>> Referee::services(const Secret& token) {
  return pass_on([] {}, [&] { return agent_->services(token); },
                 [&] { sight_.listed_services(node_, ++clock_); });
}

Result<std::vector<CheckState>> Referee::checks(const Secret& token) {
  return pass_on([] {}, [&] { return agent_->checks(token); },
                 [&] {
                   sight_.listed_checks(node_);
                   note_maintenance();
                 });
}

Result<> Referee::register_service(const Service& service) {
  const auto judge = [&] {
    judge_touch(service.id);
    if (service.sidecar) judge_touch(service.sidecar->id);
    for (const auto& check : service.checks) judge_touch(check.id);
    if (carries(service, eviction_check_id(service.id))) return judge_removal(service.id);
    judge_maintenance(service);
    judge_health(service);
  };
  const auto note = [&] {
    sight_.wrote_service(node_, service.id);
    if (service.sidecar) sight_.wrote_service(node_, service.sidecar->id);
    for (const auto& check : service.checks) {
      // If a later call of this request fails, the reconciler still has only what it saw before.
      const auto* seen = sight_.check(check.id);
      const bool stands = seen != nullptr && seen->service && is_at_same_place(*seen->service, service);
      sight_.wrote_check(service.id, check.id,
                         std::min(check.initial_status.value_or(Health::critical),
                                  stands ? seen->health : Health::critical));
    }
  };
  const auto send = [&] {
    auto result = agent_->register_service(service);
    if (result) {
      unfinished_.erase(service.id);
    } else if (result.error().kind == Error::Kind::agent_fault) {
      unfinished_.insert(service.id);
    }
    return result;
  };
  return pass_on(judge, send, note);
}

Result<> Referee::register_check(const ServiceId& service, const Check& check, const Secret& token) {
  return pass_on(
      [&] { judge_touch(service); }, [&] { return agent_->register_check(service, check, token); },
      [&] { sight_.wrote_check(service, check.id, check.initial_status.value_or(Health::critical)); });
}

Result<> Referee::deregister_service(const ServiceId& id, const Secret& token) {
  const auto judge = [&] {
    judge_touch(id);
    judge_removal(id);
  };
  return pass_on(judge, [&] { return agent_->deregister_service(id, token); }, [&] { sight_.removed(id); });
}

Result<> Referee::deregister_check(const CheckId& id, const Secret& token) {
  const auto judge = [&] {
    judge_touch(id);
    judge_check_removal(id);
  };
  return pass_on(judge, [&] { return agent_->deregister_check(id, token); }, [] {});
}

Result<> Referee::update_ttl(const CheckId& id, Health health, const std::string& output,
                             const Secret& token) {
  return pass_on([&] { judge_touch(id); }, [&] { return agent_->update_ttl(id, health, output, token); },
                 [&] { sight_.reported(id, health); });
}

Result<> Referee::set_maintenance(const ServiceId& id, const std::optional<std::string>& reason,
                                  const Secret& token) {
  const auto judge = [&] {
    judge_touch(id);
    if (reason) return;
    if (!may_end_maintenance(id)) blame("ended maintenance unasked on", id.str());
    known_maintenance_.erase(id);
  };
  const auto note = [&] {
    if (reason) known_maintenance_[id] = ++clock_;
  };
  return pass_on(judge, [&] { return agent_->set_maintenance(id, reason, token); }, note);
}

void Referee::drain(const std::string& workload, bool on) {
  for (const auto& [id, wish] : intent_.wishes()) {
    if (!wish.wanted || wish.workload != workload) continue;
    if (!on) {
      undrained_[id] = until_further_notice;
    } else if (const auto asked = undrained_.find(id);
               asked != undrained_.end() && asked->second == until_further_notice) {
      asked->second = ++clock_;
    }
  }
}

// Someone may take an ID at any time after a look. But a chosen ID that is not known to be ours needs a look
// that is later than its declaration.
void Referee::judge_touch(const ServiceId& id) const {
  const auto* held = node_.local.find_service(id);
  if (held == nullptr || intent_.owns(*held)) return;
  const auto* seen = sight_.service(id);
  if (seen != nullptr && !intent_.owns(*seen)) blame("touched the foreign service", id.str());
  const auto changed = intent_.last_change(id);
  if (seen == nullptr && !is_hashed(parent_of_sidecar(id).value_or(id)) && sight_.listed_at() < changed &&
      changed < taken_at_) {
    blame("did not look before touching the foreign service", id.str());
  }
}

void Referee::judge_touch(const CheckId& id) const {
  const auto* held = node_.local.find_check(id);
  const auto* seen = sight_.check(id);
  if (held == nullptr || seen == nullptr || is_maintenance(id)) return;
  const auto* service = node_.local.find_service(held->state.service);
  const bool is_foreign = is_operators(*held, node_) || (service != nullptr && !intent_.owns(*service));
  const auto* seen_service = sight_.service(held->state.service);
  const bool looked_foreign =
      seen->by_operator ||
      (seen_service != nullptr && seen_service == seen->service.get() && !intent_.owns(*seen_service));
  if (is_foreign && looked_foreign) blame("touched the foreign check", id.str());
}

void Referee::judge_removal(const ServiceId& id) const {
  if (long_wanted(id) != nullptr) blame("removed the wanted service", id.str());
}

void Referee::judge_check_removal(const CheckId& id) const {
  if (is_maintenance(id)) blame("removed the maintenance check", id.str());
  const auto* held = node_.local.find_check(id);
  if (held == nullptr || node_.local.checks_of(held->state.service).size() > 1) return;
  // A service with no checks counts as passing. If another was dropped just now, that is not the reconciler's
  // doing.
  const auto* wish = intent_.wanted(held->state.service);
  if (wish != nullptr && wish->changed < taken_at_ && !wish->spec.checks.empty() && !drifted_) {
    blame("left no check on", held->state.service.str());
  }
}

// A service that comes back, or that replaces another at its address and port, is still in maintenance.
void Referee::judge_maintenance(const Service& sent) {
  const auto* wish = long_wanted(sent.id);
  if (wish == nullptr || node_.local.find_service(sent.id) != nullptr) return;
  if (carries(sent, maintenance_check_id(sent.id)) || may_end_maintenance(sent.id)) return;

  for (const auto& [id, known_since] : known_maintenance_) {
    const auto* held = node_.local.find_service(id);
    const bool replaces = held != nullptr && is_same_instance(*held, sent) && intent_.owns(*held) &&
                          intent_.wanted(id) == nullptr && intent_.last_change(id) < taken_at_ &&
                          sight_.service(id) == held && sight_.service(sent.id) == nullptr;
    if (replaces && !may_end_maintenance(id)) blame("lost maintenance mode in replacing", id.str());
  }
  const auto known = known_maintenance_.extract(sent.id);
  if (!known || known.mapped() < wish->since) return;
  const bool vanished_unseen =
      sight_.service(sent.id) != nullptr &&
      (sight_.listed_at() > wish->changed || wish->changed > taken_at_ || known.mapped() > wish->changed);
  if (!vanished_unseen) blame("lost maintenance mode in repairing", sent.id.str());
}

void Referee::note_maintenance() {
  const auto now = ++clock_;
  // One that went between the two lists looks like one whose maintenance has ended.
  std::erase_if(known_maintenance_,
                [&](const auto& known) { return sight_.service(known.first) != nullptr; });
  for (const auto& [id, held] : node_.local.services()) {
    if (in_maintenance(node_.local, id) && intent_.owns(*held.service) &&
        sight_.service(id) == held.service.get()) {
      known_maintenance_[id] = now;
    }
  }
}

void Referee::judge_health(const Service& sent) const {
  for (const auto& check : sent.checks) {
    const auto* held = node_.local.find_check(check.id);
    // The agent keeps the status of an ID that it has, which matters if that was earned somewhere else.
    if (held != nullptr && (!moves(sent) || is_hashed(check.id) || sight_.check(check.id) == nullptr))
      continue;
    const auto health =
        held != nullptr ? held->state.health : check.initial_status.value_or(Health::critical);
    if (health != Health::critical && !is_justified(sent, check, health))
      blame("invented health for", sent.id.str());
  }
}

bool Referee::moves(const Service& sent) const {
  const auto* before = node_.local.find_service(sent.id);
  return before != nullptr && sight_.service(sent.id) == before && !is_at_same_place(*before, sent);
}

bool Referee::is_justified(const Service& sent, const Check& check, Health health) const {
  if (check.id == lease_check_id(sent.id) || sight_.saw_health(sent, health)) return true;
  const auto* wish = intent_.wanted(sent.id);
  if (wish == nullptr || wish->changed > taken_at_) return true;
  // A declared status holds for a first registration: not for a move, nor for a repair of what was seen to
  // fail.
  const auto* last = sight_.last_of(check.id);
  const bool repairs =
      last != nullptr && last->at > wish->changed && last->service && last->service->id == sent.id &&
      intent_.owns(*last->service) &&
      marks::value_of(*last->service, marks::digest_key) == marks::value_of(sent, marks::digest_key);
  return !moves(sent) && !repairs && std::ranges::count(wish->spec.checks, health, &CheckSpec::status) > 0;
}

const Intent::Wish* Referee::long_wanted(const ServiceId& id) const {
  const auto* wish = intent_.wanted(id);
  return wish != nullptr && wish->since < taken_at_ ? wish : nullptr;
}

bool Referee::may_end_maintenance(const ServiceId& id) const {
  const auto asked = undrained_.find(id);
  return asked != undrained_.end() && asked->second > taken_at_;
}

void Referee::blame(const std::string& what, const std::string& id) const {
  throw Broken{fmt::format("owner {} {} {}", printable(intent_.owner()), what, in_quotes(id))};
}

}  // namespace consul_sync::mocks
