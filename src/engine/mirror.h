#pragma once

#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "plan/action.h"
#include "plan/observed.h"

namespace consul_sync {

/// Our picture of the agent: the last list, with our own writes since, so that a change needs no new list.
/// It also remembers what the agent has lost, so that a repair can put the health back.
class Mirror {
 public:
  [[nodiscard]] const Observed& observed() const { return observed_; }
  [[nodiscard]] const Observed& lost() const { return lost_; }

  /// A new list comes in parts, one for each token.
  void begin_list() { incoming_ = {}; }
  void add_to_list(Lists part) { incoming_.add(std::move(part)); }
  /// The new list becomes the picture. Returns the one that it replaces.
  Observed finish_list(const std::function<bool(const Service&)>& is_wanted);

  /// The service may have been reaped, so its last seen health says nothing.
  void distrust_lost(const ServiceId& id);

  void wrote(const Service& sent, const std::vector<CheckReset>& resets, const std::vector<CheckId>& removed);
  void put_check(const ServiceId& service, const Check& check);
  void set_health(const CheckId& id, Health health, const std::string& output);
  void erase_check(const CheckId& id);
  void erase(const ServiceId& id);

 private:
  void remember(const Service& before, const Observed& listed);
  void wrote_part(const Service& part, const Service& parent);

  Observed observed_;
  Observed lost_;
  Observed incoming_;
  std::set<CheckId> unproven_;  // Their status is what was declared, and no list has shown it.
};

}  // namespace consul_sync
