#include "sim/invariant_checker.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.h"
#include "model/ids.h"
#include "model/words.h"

namespace consul_sync::mocks {
namespace {

constexpr auto not_yet = std::numeric_limits<LogicalTime>::max();

bool is_refusal(const Error& error) {
  return error.kind == Error::Kind::rejected || error.kind == Error::Kind::denied;
}

}  // namespace

InvariantChecker::InvariantChecker(Environment& environment, const Declarations& declarations,
                                   Adoption adoption, Secret token)
    : environment_(environment),
      node_(environment.node()),
      declarations_(&declarations),
      scope_{declarations.owner(), std::move(adoption)},
      agent_(environment.agent.connect(std::move(token))) {}

RequestRecord InvariantChecker::begin_request(RequestRecord::Learns learns) {
  const auto now = environment_.next_event();
  return {.learns = learns,
          .began = now,
          .began_at = environment_.now(),
          .decided = now,
          .list_confirmed_at = list_confirmed_at_,
          .others_writes = others_writes_at_list_,
          .removals_were_held = environment_.now() < removals_held_until_,
          .view = view_};
}

void InvariantChecker::complete_request(RequestRecord& request) { apply_lessons(request); }

void InvariantChecker::asked_for_maintenance(const std::string& workload, bool on) {
  drained_workloads_.erase(workload);
  if (on) drained_workloads_.insert(workload);
  for (const auto& [id, declared] : declarations_->services()) {
    if (!declared.wanted || declared.workload != workload) continue;
    if (!on) {
      may_end_maintenance_until_[id] = not_yet;
    } else if (const auto until = may_end_maintenance_until_.find(id);
               until != may_end_maintenance_until_.end() && until->second == not_yet) {
      until->second = environment_.next_event();
    }
  }
}

void InvariantChecker::told_of(const std::string& workload) {
  const auto event = environment_.next_event();
  auto& told = told_.try_emplace(workload, Told{event, environment_.now()}).first->second;
  told = {told.first, told.first_at, event, environment_.now()};
  declarations_changed_at_ = environment_.now();
}

void InvariantChecker::told_of_drop(const std::vector<ServiceId>& dropped) {
  for (const auto& id : dropped) dropped_[id] = environment_.now();
  declarations_changed_at_ = environment_.now();
}

void InvariantChecker::told_to_remove_now(const std::string& workload,
                                          const std::vector<ServiceId>& dropped) {
  for (const auto& [id, declared] : declarations_->services()) {
    if (declared.workload == workload) removed_now_[id] = environment_.next_event();
  }
  if (!was_told_of(workload) || drained_workloads_.contains(workload)) return;
  for (const auto& id : dropped) stopped_[id] = {environment_.next_event(), held_service(id).service};
}

void InvariantChecker::told_the_time() {
  for (const auto& role : std::exchange(new_successes_, {}))
    environment_.role_bound.supported(role, environment_.now());
  if (const auto hold = std::exchange(new_hold_, {})) removals_held_until_ = environment_.now() + *hold;
}

bool InvariantChecker::may_be_held(const ServiceId& id) const {
  const auto found = removed_now_.find(id);
  return found == removed_now_.end() || found->second < declarations_->last_change(id);
}

// Any change of the declarations may be the one that took away a successor for which the removal waited.
std::optional<TimePoint> InvariantChecker::removal_due_at(const ServiceId& id) const {
  // A service that someone registers again after its removal is a leftover, which has no deadline.
  if (!dropped_.contains(id) || !environment_.disturbances.none_since(dropped_.at(id)) || new_hold_)
    return {};
  return std::max(declarations_changed_at_, may_be_held(id) ? removals_held_until_ : TimePoint{});
}

std::string InvariantChecker::use_instance_mark() {
  has_instance_mark_ = true;
  return marks::instance_mark(std::chrono::microseconds{started_at_}, "simulated");
}

bool InvariantChecker::is_of_later_process(const Service& registered) const {
  return has_instance_mark_ && marks::start_of_instance(marks::value_of(registered, marks::instance_key)) >
                                   std::chrono::microseconds{started_at_};
}

void InvariantChecker::told_of_result(const ServiceId& id, const RoleSpec& role, bool succeeded) {
  const RoleKey key{id, tag_of_role(role.name)};
  role_results_[key].add(succeeded, role.successes, environment_.next_event(), environment_.now());
  if (succeeded) new_successes_.push_back(key);
}

const RoleResults* InvariantChecker::results_of(const RoleKey& role) const {
  const auto found = role_results_.find(role);
  return found == role_results_.end() ? nullptr : &found->second;
}

bool InvariantChecker::was_news(const DeclaredService& declared) const {
  const auto& told = told_.at(declared.workload);
  return told.first == told.last || declared.changed > told.last;
}

std::optional<TimePoint> InvariantChecker::last_told_at(const std::string& workload) const {
  const auto found = told_.find(workload);
  return found == told_.end() ? std::nullopt : std::optional{found->second.last_at};
}

void InvariantChecker::watch_was_silent_until(std::uint64_t index, TimePoint time) {
  if (index == listed_index_) list_confirmed_at_ = time;
}

ProcessView& InvariantChecker::writable_view() {
  if (view_.use_count() > 1) view_ = std::make_shared<ProcessView>(*view_);
  return *view_;
}

void InvariantChecker::learn(std::function<void(ProcessView&)> lesson) {
  request_->lessons.push_back(std::move(lesson));
  if (request_->learns == RequestRecord::Learns::after_each_call) apply_lessons(*request_);
}

void InvariantChecker::apply_lessons(RequestRecord& request) {
  request.view.reset();
  for (auto& [id, write] : latest_writes_) {
    if (write.request == request.began && write.completed == not_yet)
      write.completed = environment_.next_event();
  }
  if (request.learns == RequestRecord::Learns::after_each_call) finish_list();
  for (const auto& lesson : request.lessons) lesson(writable_view());
  request.lessons.clear();
  request.decided = environment_.next_event();
  request.view = view_;
}

void InvariantChecker::finish_list() {
  const auto list = std::exchange(pending_list_, {});
  if (!list || list->failed) return;
  std::set<ServiceId> written{decided_writes_.begin(), decided_writes_.end()};
  for (const auto& [id, write] : latest_writes_) {
    if (write.completed > list->requested) written.insert(id);
  }
  std::erase_if(known_maintenance_, [&](const auto& known) { return !has_heir(known.first); });
  const auto& main = list->parts.front();
  auto& view = writable_view();
  view.confirmed(std::exchange(list_confirmed_at_, {}));
  view.listed(main, list->requested, written);
  for (std::size_t i = 1; i < list->parts.size(); ++i) view.listed_again(list->parts[i], written);
  listed_index_ = list->catalog_index;
  others_writes_at_list_ = list->others_writes;
  // If lists are always slow, a process has no fresher health to go by.
  const auto list_time = environment_.now() - list->requested_at;
  repeated_list_time_ =
      std::max(repeated_list_time_, std::min(list_time, std::exchange(last_list_time_, list_time)));

  // A service that went between the two list calls looks like one whose maintenance has ended, but is not.
  std::erase_if(known_maintenance_, [&](const auto& known) {
    return view.service(known.first) != nullptr && !list->lost_midway.contains(known.first);
  });
  for (const auto& [id, check] : main.checks) {
    if (!is_maintenance(id) || !check.service || !scope_.owns(*check.service)) continue;
    // If a later part shows that someone else has taken the ID, the mode is that service's.
    const auto* latest = view.service(check.service->id);
    if (!written.contains(check.service->id) && (latest == nullptr || scope_.owns(*latest)))
      known_maintenance_[check.service->id] = environment_.next_event();
  }
}

// Whether the service is declared, or a successor has yet to take its mode over. A service that is declared
// again starts anew, and a successor that has been registered has a mode of its own.
bool InvariantChecker::has_heir(const ServiceId& id) const {
  if (declarations_->wanted(id) != nullptr) return true;
  const auto* seen = view_->last_seen(id);
  return seen != nullptr && std::ranges::any_of(declarations_->services(), [&](const auto& entry) {
           const auto& [other, declared] = entry;
           const auto* registered = view_->service(other);
           return declared.wanted && same_instance(declared.spec, *seen) &&
                  (registered == nullptr || !scope_.owns(*registered));
         });
}

// A list that fails is discarded whole, unless it is only a service's own token that is refused.
void InvariantChecker::note_list_failure(const Error& error, const Secret& token) {
  if (pending_list_) pending_list_->failed |= token.empty() || error.kind != Error::Kind::denied;
}

Result<std::vector<Service>> InvariantChecker::services(const Secret& token) {
  if (token.empty()) {
    if (request_->learns == RequestRecord::Learns::after_each_call) apply_lessons(*request_);
    pending_list_ =
        PendingList{request_->decided, request_->began_at, environment_.catalog_index(), others_writes()};
  }
  if (pending_list_) pending_list_->request = request_->began;
  auto listed = agent_->services(token);
  if (!listed) {
    note_list_failure(listed.error(), token);
  } else if (pending_list_) {
    pending_list_->parts.push_back({environment_.next_event(), environment_.now()});
    pending_list_->parts.back().add_services(node_, *listed);
    pending_list_->in_maintenance.clear();
    for (const auto& service : *listed) {
      if (in_maintenance(node_.local, service.id)) pending_list_->in_maintenance.insert(service.id);
    }
  }
  return listed;
}

Result<std::vector<CheckState>> InvariantChecker::checks(const Secret& token) {
  auto listed = agent_->checks(token);
  // The end of maintenance mode reads the checks too, and that is no part of a list.
  if (!pending_list_ || pending_list_->request != request_->began) return listed;
  if (!listed) {
    note_list_failure(listed.error(), token);
    // Services are of no use without their checks.
    if (!token.empty() && !pending_list_->parts.empty()) pending_list_->parts.pop_back();
  } else if (!pending_list_->parts.empty()) {
    auto& part = pending_list_->parts.back();
    part.add_checks(node_, *listed);
    for (const auto& service : part.services) {
      // If the service was out of the mode when it was read, someone else had ended the mode.
      pending_list_->lost_midway.erase(service->id);
      if (scope_.owns(*service) && pending_list_->in_maintenance.contains(service->id) &&
          node_.local.find_service(service->id) == nullptr)
        pending_list_->lost_midway.insert(service->id);
    }
  }
  return listed;
}

HeldService InvariantChecker::held_service(const ServiceId& id) const {
  const auto held = node_.local.services().find(id);
  return held == node_.local.services().end() ? HeldService{} : held->second;
}

void InvariantChecker::begin_write(const ServiceId& id) {
  // A command has acted on its lists by the time it writes.
  if (request_->learns == RequestRecord::Learns::after_each_call) apply_lessons(*request_);
  ++environment_.writes;
  ++own_writes_;
  auto& latest = latest_writes_[id];
  if (latest.request != request_->began && latest.completed > request_->began) {
    violated("had two writes under way at once for", id.str());
  }
  latest = {request_->began, not_yet};
  note_delay(id);
}

void InvariantChecker::note_delay(const ServiceId& id) {
  const auto now = environment_.now();
  if (now > request_->began_at)
    environment_.role_bound.request_was_delayed(id, now - request_->began_at, now);
}

Result<> InvariantChecker::register_service(const Service& service) {
  begin_write(service.id);
  if (service.sidecar) begin_write(service.sidecar->id);
  judge_registration(service);
  std::vector<CheckId> unseen;
  for (const auto& check : service.checks) {
    const auto* held = node_.local.find_check(check.id);
    if (held == nullptr ||
        view().service(held->state.service) == node_.local.find_service(held->state.service))
      continue;
    unseen.push_back(check.id);
    if (held->state.type != type_of(check.probe)) environment_.overwritten_unknowingly.insert(check.id);
  }
  note_checks_left_out(service);
  auto result = agent_->register_service(service);
  if (!result && result.error().kind == Error::Kind::agent_fault)
    environment_.overwritten_unknowingly.insert(unseen.begin(), unseen.end());
  if (result) {
    learn_of_registration(service);
  } else {
    request_->had_registration_refused |= is_refusal(result.error());
    // Only a registration can clear the catalog after a removal that has left an entry there.
    if (is_refusal(result.error()))
      std::erase_if(removed_entries_, [&](const auto& entry) { return entry->id == service.id; });
  }
  if (restores_twin(service)) {
    environment_.token_left_by_removal.insert_or_assign(service.id, held_service(service.id).token);
    // The twin's owner may have changed or removed it since the list.
    environment_.disturbances.add(environment_.now());
  }
  return result;
}

// A change of role leaves out the checks that a list has shown, because their timers must not restart.
void InvariantChecker::note_checks_left_out(const Service& sent) {
  if (view().service(sent.id) == node_.local.find_service(sent.id)) return;
  for (const auto& check : node_.local.checks_of(sent.id)) {
    const auto* seen = view().check(check);
    if (seen != nullptr && seen->holder == sent.id && std::ranges::count(sent.checks, check, &Check::id) == 0)
      environment_.overwritten_unknowingly.insert(check);
  }
}

void InvariantChecker::learn_of_registration(const Service& sent) {
  const auto learn_of_part = [&](const Service& part) {
    const auto held = held_service(part.id);
    if (!held.service) return;
    written_with_[part.id] = held.token;
    learn([stored = held.service](ProcessView& view) { view.wrote_service(stored); });
  };
  learn_of_part(sent);
  if (sent.sidecar) learn_of_part(*sent.sidecar);
  for (const auto& check : sent.checks) {
    learn([service = sent.id, id = check.id, health = check.initial_status.value_or(Health::critical),
           was_seen = view().check(check.id) != nullptr, now = environment_.now()](ProcessView& view) {
      // The agent keeps the status of a check that it has, so the process may go on believing what it saw.
      const auto* seen = was_seen ? view.last_seen(id) : view.check(id);
      const bool stays = seen != nullptr &&
                         (is_hashed(id) || seen->without_service ||
                          (seen->service && same_address_and_port(*seen->service, *view.service(service))));
      if (!stays) return view.wrote_check(service, id, health, now);
      // A list may have shown that status after the agent took the write, and before its reply.
      const auto seen_at = seen->health <= health ? std::max(now, seen->seen_at) : now;
      view.wrote_check(service, id, std::min(health, seen->health), seen_at, seen->was_critical);
    });
  }
}

Result<> InvariantChecker::register_check(const ServiceId& service, const Check& check, const Secret& token) {
  begin_write(service);
  if (!adopts(service)) judge_ownership(service);
  if (check.id == stop_check_id(service) && known_to_be_wanted(service) != nullptr)
    violated("stopped the wanted service", service.str());
  auto result = agent_->register_check(service, check, token);
  if (result) {
    // From here on, the check says that the service has stopped.
    if (check.id == stop_check_id(service)) stopped_.erase(service);
    learn([service, id = check.id, health = check.initial_status.value_or(Health::critical),
           now = environment_.now()](ProcessView& view) { view.wrote_check(service, id, health, now); });
  }
  return result;
}

Result<> InvariantChecker::deregister_service(const ServiceId& id, const Secret& token) {
  begin_write(id);
  judge_ownership(id);
  judge_removal(id);
  removed_ids_.insert(id);
  const auto before = held_service(id);
  // The process means to end the mode with the service, and does not know that the agent has lost both.
  if (!before.service && view().service(id) != nullptr) known_maintenance_.erase(id);
  auto result = agent_->deregister_service(id, token);
  if (before.service && node_.local.find_service(id) == nullptr) note_removal(id, before);
  if (result) learn([id](ProcessView& view) { view.removed(id); });
  return result;
}

void InvariantChecker::note_removal(const ServiceId& id, const HeldService& before) {
  // If the service has been declared again meanwhile, it starts anew.
  known_maintenance_.erase(id);
  // The agent clears the catalog with the token that registered the service. Nothing can help if that token
  // is deleted between the process's last write and the agent's sync.
  const bool token_went_meanwhile =
      environment_.is_deleted(before.token) && !environment_.was_deleted(before.token, request_->began);
  // No list shows that another process has registered the service again, with a token of its own.
  const auto own_token = written_with_.find(id);
  const bool has_others_token = own_token != written_with_.end() && own_token->second != before.token;
  auto entry = catalog_entry(node_, id);
  // A service that no token can list cannot be registered again either.
  const bool is_hidden = view().service(id) == nullptr && environment_.is_deleted(before.token);
  const bool is_excused =
      token_went_meanwhile || has_others_token || is_hidden || request_->had_registration_refused;
  if (entry && entry->id == id && !is_excused && node_.servers == FakeAgent::Servers::in_step) {
    removed_entries_.push_back(std::move(entry));
  }
  for (const auto& [other, held] : node_.local.services()) {
    if (!are_case_twins(id, other) || view().service(other) != held.service.get()) continue;
    const bool seen_critical = std::ranges::any_of(node_.local.checks_of(other), [&](const CheckId& check) {
      const auto* seen = view().check(check);
      return seen != nullptr && seen->health == Health::critical;
    });
    if (!seen_critical || is_declared_and_ours(*held.service)) displaced_twins_[other] = environment_.now();
  }
}

Result<> InvariantChecker::deregister_check(const CheckId& id, const Secret& token) {
  const auto* seen = view().check(id);
  const auto* held = node_.local.find_check(id);
  if (held != nullptr && seen != nullptr && seen->service && seen->service->id == held->state.service) {
    begin_write(held->state.service);
  } else {
    ++environment_.writes;
    ++own_writes_;
  }
  judge_ownership(id);
  judge_check_removal(id);
  auto result = agent_->deregister_check(id, token);
  if (result) learn([id](ProcessView& view) { view.removed_check(id); });
  return result;
}

Result<> InvariantChecker::update_ttl(const CheckId& id, Health health, const std::string& output,
                                      const Secret& token) {
  judge_ownership(id);
  ++environment_.ttl_updates;
  if (const auto* held = node_.local.find_check(id)) note_delay(held->state.service);
  auto result = agent_->update_ttl(id, health, output, token);
  if (result) {
    learn([this, id, health](ProcessView& view) {
      view.reported(id, health, environment_.next_event(), environment_.now());
    });
  }
  return result;
}

Result<> InvariantChecker::set_maintenance(const ServiceId& id, const std::optional<std::string>& reason,
                                           const Secret& token) {
  begin_write(id);
  judge_ownership(id);
  if (!reason) {
    if (!may_end_maintenance(id)) violated("ended maintenance unasked on", id.str());
    known_maintenance_.erase(id);
  }
  auto result = agent_->set_maintenance(id, reason, token);
  if (result && reason)
    learn([this, id](ProcessView&) { known_maintenance_[id] = environment_.next_event(); });
  return result;
}

void InvariantChecker::violated(const std::string& what, const std::string& id) const {
  throw Violation{fmt::format("owner {} {} {}", printable(scope_.owner), what, in_quotes(id))};
}

}  // namespace consul_sync::mocks
