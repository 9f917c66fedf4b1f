#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/interface.h"
#include "base/log.h"
#include "model/claims.h"
#include "source/source.h"

namespace consul_sync::source {

/// A removal waits until no unit has been edited for this long, so that a service can move without a gap.
inline constexpr Duration settling_time = std::chrono::seconds{2};

/// Further edits hold one removal back for at most this long. A deleted file first counts as missing for the
/// settling time, so its services are removed within 10 s.
inline constexpr Duration longest_removal_hold = std::chrono::seconds{8};

/// Receives what the sources declare. Each function means what it does in `Registrar`.
class Sink : public Interface {
 public:
  virtual Result<> set(Workload workload, const Environment& environment) = 0;
  virtual void remove(const WorkloadId& workload) = 0;
  virtual void remove_now(const WorkloadId& workload) = 0;
  virtual void report(CheckReport report) = 0;
  virtual void hold_removals(Duration duration) = 0;
  virtual void restored() = 0;
  virtual void reserve_sources(std::set<std::string> sources) = 0;
};

struct InputHealth {
  bool all_tried{};   ///< Every source has reported its units, or said why it cannot.
  bool all_loaded{};  ///< At some time, every unit had loaded at least once.
  std::map<std::string, std::string> errors{};  ///< What fails now, by the name of the unit or the problem.
  std::map<UnitId, std::vector<Omission>> omissions{};
  bool operator==(const InputHealth&) const = default;
};

/// Keeps a sink equal to what each unit last declared while it was valid. The rules that all sources and all
/// commands share are decided here:
///
/// - A unit that fails keeps its last good workloads, and stops no other unit.
/// - A unit that wants an ID which another holds fails. It is accepted as soon as the ID is free.
///   A third party's unit does not keep an ID from one of the operator's.
/// - Removals are held back while units are being edited, except those of a unit that has stopped.
/// - Until every unit has loaded, `Sink::restored` is not called, so no leftover service is removed. Such a
///   service may belong to the unit that has not loaded. No other unit takes that unit's registered IDs
///   either.
///
/// To save memory it keeps only the IDs of accepted workloads. The sink has the workloads themselves.
class SourceSet {
 public:
  /// Is told what a workload's unit did, such as `container web started`, before the sink gets the change.
  using OnCause = std::function<void(const WorkloadId& workload, const std::string& cause)>;

  SourceSet(Sources sources, Sink& sink, Log log, OnCause on_cause = {});

  [[nodiscard]] Wakeup wakeup() const;
  /// Polls each source and applies what it reports. Returns whether any reported something.
  bool poll(TimePoint now);
  void reload();

  [[nodiscard]] const InputHealth& health() const { return health_; }
  /// Whether at least one unit has loaded with no error.
  [[nodiscard]] bool any_loaded() const;
  /// The longest delay that any unit declares.
  [[nodiscard]] std::optional<Duration> shutdown_delay() const;

 private:
  struct SourceState {
    std::unique_ptr<Source> source;
    std::set<UnitId> missing{};
    std::map<std::string, Error> problems{};
    bool complete{};
    bool may_be_partial{};
  };
  /// A declaration that has not been accepted yet.
  struct Candidate {
    Declaration declaration;
    std::vector<Claim> claims;
  };
  struct Unit {
    std::vector<WorkloadId> workloads;
    std::vector<Claim> claims;
    std::optional<Duration> shutdown_delay;
    std::unique_ptr<Candidate> candidate;
    /// A copy of the accepted declaration, if the unit may have to yield an ID and ask for it again.
    std::unique_ptr<Candidate> accepted;
    bool is_third_party{};
    std::optional<Error> error;    ///< As its source reported it.
    std::optional<Error> refusal;  ///< Why its latest declaration was not accepted.
    std::set<std::size_t> logged;  ///< Hashes of its warnings and notes.
    bool has_loaded{};
  };

  void record(SourceState& state, SourceUpdate update);
  void tell_cause(const UnitId& id, const Unit& unit, const UnitChange& change) const;
  void accept_candidates(bool of_third_parties);
  void forget(const UnitId& id, const std::string& reason, void (Sink::*remove)(const WorkloadId&));
  void accept(Unit& unit);
  void log_new_messages(Unit& unit, const Declaration& declaration);
  void withdraw(Unit& unit);
  [[nodiscard]] bool is_missing(const UnitId& id) const;
  void reserve_unloaded();
  void update_errors();
  void update_completeness();

  std::vector<SourceState> sources_;
  Sink& sink_;
  Log log_;
  OnCause on_cause_;
  std::map<UnitId, Unit> units_;
  InputHealth health_;
  std::set<std::string> reserved_;
  bool restored_{};
};

}  // namespace consul_sync::source
