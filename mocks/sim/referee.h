#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "agent/core.h"
#include "sim/sight.h"

namespace consul_sync::mocks {

/// Stands between one reconciler and the agent, and throws `Broken` at the first call that breaks a promise:
/// nothing foreign is touched, nothing wanted is removed, maintenance is not lost, health is not invented.
/// An attempt counts, even if a fault stops it.
class Referee final : public Agent {
 public:
  /// `after_call` may do anything to the world, but must not destroy this.
  Referee(const FakeAgent& agent, Secret token, const Intent& intent, Moment& clock,
          std::function<void()> after_call);

  /// The reconciler has decided on a request. It cannot know of what is declared from here on.
  void request_taken() {
    taken_at_ = ++clock_;
    drifted_ = false;
  }
  /// Something else has changed the agent while the request is under way.
  void agent_drifted() { drifted_ = true; }
  /// The node agent has asked for this workload's maintenance to begin or end.
  void drain(const std::string& workload, bool on);
  void operator_ended_maintenance(const ServiceId& id) { known_maintenance_.erase(id); }

  /// The services whose last registration the agent may have applied in part.
  [[nodiscard]] const std::set<ServiceId>& unfinished() const { return unfinished_; }

  Result<std::vector<Service>> services(const Secret& token) override;
  Result<std::vector<CheckState>> checks(const Secret& token) override;
  Result<> register_service(const Service& service) override;
  Result<> register_check(const ServiceId& service, const Check& check, const Secret& token) override;
  Result<> deregister_service(const ServiceId& id, const Secret& token) override;
  Result<> deregister_check(const CheckId& id, const Secret& token) override;
  Result<> update_ttl(const CheckId& id, Health health, const std::string& output,
                      const Secret& token) override;
  Result<> set_maintenance(const ServiceId& id, const std::optional<std::string>& reason,
                           const Secret& token) override;

  Result<NodeName> node_name() override { return agent_->node_name(); }
  Result<CatalogNode> catalog(const NodeName& node) override { return agent_->catalog(node); }
  Result<std::uint64_t> watch(const Watch& query) override { return agent_->watch(query); }
  Result<bool> reload_credentials() override { return false; }
  [[nodiscard]] std::unique_ptr<Agent> another_connection() const override {
    return agent_->another_connection();
  }
  /// The process has died: nothing more is sent or judged.
  void cancel() override { dead_ = true; }

 private:
  /// Judges, sends, and on success takes note.
  template <class Judge, class Send, class Note>
  auto pass_on(const Judge& judge, const Send& send, const Note& note) -> decltype(send());

  void judge_touch(const ServiceId& id) const;
  void judge_touch(const CheckId& id) const;
  void judge_removal(const ServiceId& id) const;
  void judge_maintenance(const Service& sent);
  void judge_health(const Service& sent) const;
  void judge_check_removal(const CheckId& id) const;
  /// Whether the reconciler knows that this gives a registered service another address or port.
  [[nodiscard]] bool moves(const Service& sent) const;
  [[nodiscard]] bool is_justified(const Service& sent, const Check& check, Health health) const;
  /// Wanted since before the request was decided on.
  [[nodiscard]] const Intent::Wish* long_wanted(const ServiceId& id) const;
  [[nodiscard]] bool may_end_maintenance(const ServiceId& id) const;
  void note_maintenance();
  [[noreturn]] void blame(const std::string& what, const std::string& id) const;

  std::shared_ptr<Core> core_;
  const Node& node_;
  std::unique_ptr<Agent> agent_;
  const Intent& intent_;
  Moment& clock_;
  std::function<void()> after_call_;
  Sight sight_;
  Moment taken_at_{};
  bool drifted_{};
  bool dead_{};
  std::set<ServiceId> unfinished_;
  std::map<ServiceId, Moment> known_maintenance_;  // Shown to the reconciler, and since when.
  std::map<ServiceId, Moment> undrained_;          // Asked to end it, and until when.
};

}  // namespace consul_sync::mocks
