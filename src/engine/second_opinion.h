#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "consul_sync/registrar.h"
#include "target/notes.h"

namespace consul_sync {

/// Keeps this process's last result of each check, and compares it with the other process's. While a standby
/// is alive, a check turns critical only when the writer and the standby both fail it.
class SecondOpinion {
 public:
  /// A failure waits this long for a standby that has stopped answering.
  static constexpr Duration patience = std::chrono::seconds{15};

  struct ProbeResult {
    ServiceId service;
    CheckKey key;
    Health health{};
    std::string output;
    TimePoint expires_at;
  };

  /// What to report on a check. With no health, the check keeps the status that it has.
  struct Verdict {
    ServiceId service;
    CheckId check;
    std::optional<Health> health;
    std::string output;
  };

  /// `is_probed` says whether this process still probes the check.
  explicit SecondOpinion(std::function<bool(const ServiceId&, const CheckId&)> is_probed)
      : is_probed_(std::move(is_probed)) {}

  Verdict add(const CheckId& check, ProbeResult result);
  /// Our results get the keys of the new declaration. The other process's no longer count, until it has the
  /// same declaration.
  void declared(const Service& service);

  /// As the writer, takes the standby's note. Returns the verdicts that have changed.
  std::vector<Verdict> hear_standby(const StandbyReport& standby, TimePoint now);
  [[nodiscard]] std::map<CheckKey, WriterNote::Finding> findings() const;

  /// As a standby, takes the writer's findings. Returns the results for the standby's note.
  std::map<CheckKey, Health> hear_writer(const std::map<CheckKey, WriterNote::Finding>& findings,
                                         TimePoint now);

  [[nodiscard]] std::vector<DisputedCheck> disputed() const;
  /// Returns the disputes that have begun since the last call, each with this process's output if it fails.
  std::vector<std::pair<DisputedCheck, std::string>> take_new_disputes();

 private:
  struct Entry {
    ProbeResult own{};
    std::optional<Health> other{};  ///< The other process's result.
    Duration silence{};             ///< How long our failure has waited since the standby last passed it.
    int disagreements{};            ///< How many of our results in a row have differed from the other's.
    bool was_announced{};

    [[nodiscard]] bool fails() const { return own.health == Health::critical; }
    [[nodiscard]] bool other_passes() const { return other && *other != Health::critical; }
    [[nodiscard]] bool differs() const { return other && fails() == other_passes(); }
    [[nodiscard]] bool is_disputed() const { return disagreements >= disagreements_in_dispute; }
  };
  /// The two processes probe at different moments, so one result that differs means nothing.
  static constexpr int disagreements_in_dispute = 2;

  static void take_standbys_result(Entry& entry, const StandbyReport& standby, Duration elapsed);
  static std::optional<Health> health_of(const Entry& entry, bool has_standby);
  [[nodiscard]] Verdict verdict_of(const CheckId& check, const Entry& entry) const;
  [[nodiscard]] DisputedCheck dispute_of(const CheckId& check, const Entry& entry) const;
  void forget_obsolete(TimePoint now);

  std::function<bool(const ServiceId&, const CheckId&)> is_probed_;
  std::map<CheckId, Entry> entries_;
  bool is_writer_{};
  bool has_standby_{};
  TimePoint heard_at_;
};

}  // namespace consul_sync
