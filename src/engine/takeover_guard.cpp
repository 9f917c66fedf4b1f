#include "engine/takeover_guard.h"

#include <utility>

#include "model/ids.h"
#include "model/marks.h"
#include "plan/external_nodes.h"
#include "plan/next_step.h"

namespace consul_sync {

const std::string& TakeoverGuard::inputs() {
  if (inputs_) return *inputs_;
  inputs_ = hash_of({});
  for (const auto& [id, registration] : context_.desired) {
    const auto& service = registration.service;
    inputs_ =
        hash_of({*inputs_, id.str(), marks::value_of(service, marks::digest_key), node_digest_of(service)});
  }
  return *inputs_;
}

bool TakeoverGuard::inputs_changed(const DesiredState::Changes& changes, bool is_edit) {
  if (changes.declared.empty() && changes.dropped.empty()) return false;
  inputs_.reset();
  if (is_edit && writers_inputs_) {
    for (const auto& declared : changes.declared) edited_.insert(declared.id);
    for (const auto& dropped : changes.dropped) edited_.insert(dropped.service.id);
  }
  return release();
}

bool TakeoverGuard::hear_writer(const std::string& inputs) {
  if (std::exchange(writers_inputs_, inputs) == inputs) return false;
  edited_.clear();
  return inputs != this->inputs() || !disputed_.empty();
}

bool TakeoverGuard::review() {
  if (!writers_inputs_) return false;
  const auto before = std::exchange(disputed_, {});
  // With equal inputs, any difference is drift.
  if (*writers_inputs_ != inputs()) {
    auto ids = find_leftovers(context_);
    for (const auto& [id, registration] : context_.desired) ids.push_back(id);
    for (const auto& id : ids) {
      const auto step = next_step(id, context_);
      const auto* action = std::get_if<Action>(&step);
      const bool undoes = action != nullptr ? undoes_other_writer(*action, context_)
                                            : std::holds_alternative<AwaitSuccessor>(step);
      if (undoes && !edited_.contains(id)) disputed_.insert(id);
    }
  }
  return disputed_ != before;
}

bool TakeoverGuard::release() { return !std::exchange(disputed_, {}).empty(); }

}  // namespace consul_sync
