#pragma once

#include <optional>
#include <set>
#include <string>

#include "engine/desired_state.h"
#include "plan/context.h"

namespace consul_sync {

/// Keeps a standby whose inputs differ from the writer's from undoing the writer's work when it takes over.
/// Nothing tells whose inputs are newer, unless we have seen our own change after the writer's.
class TakeoverGuard {
 public:
  explicit TakeoverGuard(const PlanContext& context) : context_(context) {}

  /// Returns a hash of all that this process declares.
  const std::string& inputs();
  /// `is_edit` is false while the inputs are loaded for the first time. Returns whether a hold has ended.
  bool inputs_changed(const DesiredState::Changes& changes, bool is_edit);

  /// Takes the hash of a live writer's inputs. Returns whether the target should be listed for `review`.
  bool hear_writer(const std::string& inputs);
  /// Call this with each list of a standby, and with the one that ends a takeover. Returns whether the
  /// disputed services are other ones than before.
  bool review();
  void took_over() { writers_inputs_.reset(); }

  /// Ends the hold, and returns whether there was one.
  bool release();

  [[nodiscard]] const std::set<ServiceId>& disputed() const { return disputed_; }

 private:
  const PlanContext& context_;
  std::optional<std::string> inputs_;
  std::optional<std::string> writers_inputs_;
  std::set<ServiceId> edited_;  // These have changed in our inputs since the writer's last did.
  std::set<ServiceId> disputed_;
};

}  // namespace consul_sync
