#include "engine/service_record.h"

#include <utility>

namespace consul_sync {

void ServiceRecord::declared(const Service& service, ListNumber lists_begun, bool only_requests_changed) {
  only_requests_changed_ = only_requests_changed && is_written();
  if (departure_ && departure_->last_declared.service.token != service.token)
    registered_with_ = RegisteredWith::replaced_token;
  if (departure_ && !departure_->may_be_held) has_restarted_ = true;
  departure_ = {};
  declaration_was_written_ = false;
  lists_at_change_ = lists_begun;
  failures_.end();
  start_again(State::pending);
}

void ServiceRecord::dropped(Registration last_declared, ListNumber lists_begun, TimePoint now) {
  departure_ = Departure{std::move(last_declared), now};
  lists_at_change_ = lists_begun;
  maintenance_.reset();
  failures_.end();
  start_again(State::leaving);
}

void ServiceRecord::task_restarted(ListNumber lists_begun) {
  has_restarted_ = true;
  lists_at_change_ = lists_begun;
  start_again(State::pending);
}

void ServiceRecord::token_replaced() {
  registered_with_ = RegisteredWith::replaced_token;
  if (!is_leaving()) start_again(State::pending);
}

void ServiceRecord::roles_changed(ListNumber lists_begun) {
  lists_at_change_ = lists_begun;
  start_again(State::pending);
}

void ServiceRecord::maintenance_requested(MaintenanceChange change, ListNumber lists_begun) {
  maintenance_ = std::move(change);
  lists_at_change_ = lists_begun;
}

void ServiceRecord::written() {
  force_ = false;
  registered_with_ = RegisteredWith::current_token;
  synced_as(State::written);
}

void ServiceRecord::confirmed() {
  ever_confirmed_ = true;
  synced_as(State::confirmed);
}

void ServiceRecord::maintenance_changed() {
  maintenance_.reset();
  if (is_written()) failures_.end();
}

void ServiceRecord::needs_rewrite() {
  force_ = true;
  start_again(State::pending);
}

ServiceHistory ServiceRecord::history(bool has_token) const {
  return {.force = force_ || has_restarted_ || may_have_deleted_token(registered_with_, has_token),
          .was_written = declaration_was_written_,
          .registered_with = registered_with_,
          .last_declared = departure_ ? &departure_->last_declared.service : nullptr,
          .has_stopped = has_stopped(),
          .has_restarted = has_restarted_,
          .only_requests_changed = only_requests_changed_,
          .was_removed = departure_ && departure_->was_removed};
}

void ServiceRecord::start_again(State state) {
  state_ = state;
  ++revision_;
}

void ServiceRecord::synced_as(State state) {
  state_ = state;
  declaration_was_written_ = true;
  has_restarted_ = only_requests_changed_ = false;
  // While a change of maintenance mode is outstanding, the failures may be that change's.
  if (!maintenance_) failures_.end();
}

}  // namespace consul_sync
