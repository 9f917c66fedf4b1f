#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/declarations.h"
#include "sim/owner_scope.h"
#include "sim/process_view.h"

namespace consul_sync::mocks {

/// What a process knew when it decided on a request, and what it will learn when the request completes.
struct RequestRecord {
  /// A one-shot command acts on each reply as it comes. A daemon learns nothing until the request completes.
  enum class Learns { on_completion, after_each_call };

  Learns learns{};
  LogicalTime began{};
  TimePoint began_at{};
  LogicalTime decided{};          ///< The process cannot know of anything later than this.
  TimePoint list_confirmed_at{};  ///< Until then, a watch showed that the last list was still true.
  std::uint64_t others_writes{};  ///< As of the last list.
  bool removals_were_held{};
  std::shared_ptr<const ProcessView> view{};
  bool had_registration_refused{};  ///< The request then has no way to give a service a working token.

  std::vector<std::function<void(ProcessView&)>> lessons{};
};

/// Stands between one process and the agent, and throws `Violation` at the first call that breaks an
/// invariant. An attempt counts, even if a fault stops it. docs/testing.md lists the invariants.
///
/// The agent has no conditional write, so no program can close the race between a list and a write. Each rule
/// therefore judges a write by what the process's lists had shown, and demands a new list where one could
/// help.
class InvariantChecker final : public Agent {
 public:
  InvariantChecker(Environment& environment, const Declarations& declarations, Adoption adoption,
                   Secret token);

  // The life of a request. Calls to the agent belong to the request that was last resumed.

  [[nodiscard]] RequestRecord begin_request(RequestRecord::Learns learns);
  void resume_request(RequestRecord& request) { request_ = &request; }
  void complete_request(RequestRecord& request);
  /// The process has read the agent with each of its tokens, and believes the result from here on.
  void finish_list();
  /// The process has decided on a write of the service, which may take a while to reach the agent.
  void write_decided(const ServiceId& id) { decided_writes_.insert(id); }
  void write_completed(const ServiceId& id) { decided_writes_.extract(id); }
  void abandon_list() { pending_list_.reset(); }

  // What the process is told.

  void use_token(Secret token) { agent_ = environment_.agent.connect(std::move(token)); }
  void use_declarations(const Declarations& declarations) { declarations_ = &declarations; }
  /// Returns the mark, which begins with the time of the start, as those of `exec` do.
  std::string use_instance_mark();
  void told_of(const std::string& workload);
  void told_of_drop(const std::vector<ServiceId>& dropped);
  void told_to_remove_now(const std::string& workload, const std::vector<ServiceId>& dropped);
  void told_to_keep_maintenance() { keeps_maintenance_ = true; }
  void told_to_purge() { purges_ = true; }
  void told_to_hold_removals(Duration duration) { new_hold_ = duration; }
  /// The engine has no clock, so a hold begins only now, and a role's result counts from now.
  void told_the_time();
  void told_of_result(const ServiceId& id, const RoleSpec& role, bool succeeded);
  void asked_for_maintenance(const std::string& workload, bool on);
  void operator_ended_maintenance(const ServiceId& id) { known_maintenance_.erase(id); }
  /// A watch has shown the process that the catalog stayed at this index until that time.
  void watch_was_silent_until(std::uint64_t index, TimePoint time);

  [[nodiscard]] const OwnerScope& scope() const { return scope_; }
  [[nodiscard]] const Declarations& declarations() const { return *declarations_; }
  [[nodiscard]] LogicalTime started_at() const { return started_at_; }
  [[nodiscard]] bool was_told_of(const std::string& workload) const { return told_.contains(workload); }
  [[nodiscard]] std::optional<TimePoint> last_told_at(const std::string& workload) const;
  /// Whether the service was new to the process, or edited, when it was last told of its workload.
  [[nodiscard]] bool was_news(const DeclaredService& declared) const;
  /// From when the process has been free to remove a service that it was told to drop.
  [[nodiscard]] std::optional<TimePoint> removal_due_at(const ServiceId& id) const;
  /// Whether both this process and the one that registered the service have marks, and that one is the later.
  [[nodiscard]] bool is_of_later_process(const Service& registered) const;
  /// Null before the first result.
  [[nodiscard]] const RoleResults* results_of(const RoleKey& role) const;
  [[nodiscard]] const Service* last_seen(const ServiceId& id) const { return view_->service(id); }
  [[nodiscard]] TimePoint drift_shown_at(const ServiceId& id) const { return view_->drift_shown_at(id); }
  [[nodiscard]] bool has_written_or_seen(const ServiceId& id) const {
    return latest_writes_.contains(id) || view_->service(id) != nullptr;
  }
  [[nodiscard]] bool is_declared_and_ours(const Service& held) const {
    return scope_.owns(held) && declarations_->wanted(held.id) != nullptr;
  }
  [[nodiscard]] std::uint64_t own_writes() const { return own_writes_; }
  /// How often another process or the operator has written to the agent.
  [[nodiscard]] std::uint64_t others_writes() const { return environment_.writes - own_writes_; }
  /// The catalog entries of the services that the process has removed, where the catalog still had one.
  [[nodiscard]] const std::vector<std::shared_ptr<const Service>>& removed_entries() const {
    return removed_entries_;
  }
  /// The services whose case twin the process has removed, which takes them out of the catalog, and when.
  [[nodiscard]] const std::map<ServiceId, TimePoint>& displaced_twins() const { return displaced_twins_; }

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
  void cancel() override { agent_->cancel(); }
  [[nodiscard]] bool has_token() const override { return node_.acl.is_on(); }

 private:
  struct LatestWrite {
    LogicalTime request{};  // When the request began, which identifies it.
    LogicalTime completed{};
  };

  struct Told {
    LogicalTime first{};
    TimePoint first_at{};
    LogicalTime last{};
    TimePoint last_at{};
  };
  /// A service that the process was told to remove at once, and had not drained itself.
  struct Stopped {
    LogicalTime at{};
    std::shared_ptr<const Service> registered;  // Another process's later registration is a plain leftover.
  };
  /// A list of the agent that is under way. It has one part for each token.
  struct PendingList {
    LogicalTime requested{};
    TimePoint requested_at{};
    std::uint64_t catalog_index{};
    std::uint64_t others_writes{};
    bool failed{};
    std::vector<Listing> parts{};
    std::set<ServiceId> in_maintenance{};  // As of the latest read of the services.
    std::set<ServiceId> lost_midway{};
    LogicalTime request{};  // When the request for the latest part began.
  };

  // invariant_checker.cpp follows what the process knows.
  ProcessView& writable_view();
  void learn(std::function<void(ProcessView&)> lesson);
  void apply_lessons(RequestRecord& request);
  [[nodiscard]] bool has_heir(const ServiceId& id) const;
  void note_list_failure(const Error& error, const Secret& token);
  [[nodiscard]] HeldService held_service(const ServiceId& id) const;
  void begin_write(const ServiceId& id);
  void note_delay(const ServiceId& id);
  void note_checks_left_out(const Service& sent);
  void learn_of_registration(const Service& sent);
  void note_removal(const ServiceId& id, const HeldService& before);

  // invariants.cpp judges the calls.
  void judge_registration(const Service& sent);
  void judge_ownership(const ServiceId& id) const;
  void judge_ownership(const CheckId& id) const;
  void judge_removal(const ServiceId& id) const;
  void judge_stop(const ServiceId& id) const;
  void judge_handover(const ServiceId& id) const;
  void judge_roles(const Service& sent);
  void judge_missing_role(const ServiceId& id, const std::string& tag, TimePoint first_told_at) const;
  void judge_check_removal(const CheckId& id) const;
  void judge_maintenance(const Service& sent);
  void judge_health(const Service& sent) const;
  void judge_initial_health(const Service& sent, const Check& check, Health health) const;
  [[nodiscard]] bool adopts(const ServiceId& id) const;
  [[nodiscard]] bool adopts(const Service& seen) const;
  [[nodiscard]] bool is_awaited_by_successor(const Service& leaving) const;
  [[nodiscard]] bool replaces(const Service& sent, const ServiceId& other) const;
  [[nodiscard]] bool restores_twin(const Service& sent) const;
  /// Whether the process knows that this gives a registered service another address or port.
  [[nodiscard]] bool moves(const Service& sent) const;
  [[nodiscard]] bool may_use_declared_status(const Service& sent, const Check& check, Health health) const;
  /// Null unless the service has been declared since before the request was decided on.
  [[nodiscard]] const DeclaredService* known_to_be_wanted(const ServiceId& id) const;
  [[nodiscard]] bool may_be_held(const ServiceId& id) const;
  [[nodiscard]] bool may_end_maintenance(const ServiceId& id) const;
  [[nodiscard]] const ProcessView& view() const { return *request_->view; }
  [[noreturn]] void violated(const std::string& what, const std::string& id) const;

  Environment& environment_;
  LogicalTime started_at_{environment_.next_event()};
  const Node& node_;
  const Declarations* declarations_;
  OwnerScope scope_;
  std::unique_ptr<Agent> agent_;
  RequestRecord* request_{};

  std::shared_ptr<ProcessView> view_{std::make_shared<ProcessView>()};  // Copied if a request still holds it.
  std::optional<PendingList> pending_list_;
  std::uint64_t listed_index_{};  // The catalog's index when the last list was read.
  std::uint64_t others_writes_at_list_{environment_.writes};
  TimePoint list_confirmed_at_{};
  Duration last_list_time_{};
  // For each two consecutive lists, take the shorter duration. This is the largest of those.
  Duration repeated_list_time_{};
  std::map<std::string, Told> told_;
  std::map<ServiceId, TimePoint> dropped_;
  std::map<ServiceId, LogicalTime> removed_now_;
  std::set<std::string> drained_workloads_;  // The process itself has put these into maintenance mode.
  std::map<ServiceId, Stopped> stopped_;
  bool keeps_maintenance_{};
  bool purges_{};
  TimePoint declarations_changed_at_{};
  std::optional<Duration> new_hold_;
  TimePoint removals_held_until_{};
  bool has_instance_mark_{};
  std::map<RoleKey, RoleResults> role_results_;
  std::vector<RoleKey> new_successes_;
  std::map<ServiceId, LatestWrite> latest_writes_;
  std::multiset<ServiceId> decided_writes_;
  std::map<ServiceId, Secret> written_with_;  // The token of the process's last registration.
  std::uint64_t own_writes_{};
  std::map<ServiceId, LogicalTime> known_maintenance_;  // When the process last learnt of it.
  std::map<ServiceId, LogicalTime> may_end_maintenance_until_;
  std::set<ServiceId> removed_ids_;
  std::vector<std::shared_ptr<const Service>> removed_entries_;
  std::map<ServiceId, TimePoint> displaced_twins_;
};

}  // namespace consul_sync::mocks
