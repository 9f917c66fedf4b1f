#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "conform/application.h"
#include "conform/claims.h"
#include "conform/outcome.h"
#include "conform/registrar.h"
#include "conform/test_agent.h"
#include "conform/timeline.h"

namespace consul_sync::mocks::conform {

/// One run of one scenario, with its own agent and its own copy of the registrar. A scenario is a sequence of
/// calls of this class. A call that decides the verdict ends the scenario, by throwing.
///
/// Each action is an event, and the bound on every wait counts from the latest event.
class Trial {
 public:
  using Steps = std::function<void(Trial&)>;

  struct Setting {
    const Settings& settings;
    std::string upstream;          ///< Empty for a fake agent.
    std::vector<Wanted> baseline;  ///< What a fixed registrar registers.
    std::stop_token interrupted;
  };

  /// Unless the registrar is fixed, the declaration begins with `web` and `db`.
  static Outcome play(const Setting& setting, const Steps& steps);

  // Edits of the declaration. The registrar learns of them at `start` or `declare`.
  Wanted& service(const std::string& name);
  /// The new service comes first in the file.
  Wanted& add(const std::string& name);
  void drop(const std::string& name);
  /// Gives the service another port. Checks of the old port fail from now on.
  void move(const std::string& name);
  /// Makes the service's checks fail.
  void make_sick(const std::string& name);

  // The registrar.
  void start();
  /// Starts it, and waits until it has registered what is declared.
  void set_up();
  void declare();
  void declare_half_a_file();
  void kill_registrar();

  // The agent. An instance is found by its service's name.
  void inject(Fault fault);
  /// Waits until a fault has struck.
  void await_fault();
  void clear_faults();
  void wipe_agent();
  void delete_service(const std::string& name);
  void delete_checks(const std::string& name);
  void start_maintenance(const std::string& name);
  void add_foreign_check(const std::string& name, const CheckId& id);
  /// Registers someone else's service, which must then stay untouched.
  void add_neighbour(const ServiceId& id, const std::string& name);
  void deliver_lost_registration();

  // The verdict.
  /// The scenario fails unless the claim comes true within the bound, and lasts.
  void expect(const Claim& claim);
  void expect_declared() { expect(as_declared(declaration_)); }
  /// Like `expect_declared`, for a state that the scenario only builds on: without it, it is inconclusive.
  void await_declared();
  /// The scenario fails if the claim is ever false from now on. It is tested after every write.
  void keep(Claim claim);
  /// Lets the bound pass, or less once no process of the registrar is left.
  void watch();
  void pause(Duration duration);
  /// The scenario fails if the registrar changes a registration within the bound.
  void expect_no_writes();
  /// The scenario fails unless the registrar prints an error or exits with one, after a fault has struck.
  void expect_complaint();
  /// Waits until something is registered and nothing has changed for `quiet`, and returns that.
  View await_steady_state(Duration quiet);

  /// The name of the first declared service, for scenarios that also apply to a fixed registrar.
  [[nodiscard]] std::string first_name() const { return declaration_.services.at(0).name; }
  Instance instance(const std::string& name);

 private:
  struct Decided : std::exception {
    Decided(Verdict verdict, std::string expected, std::string found)
        : outcome{verdict, std::move(expected), std::move(found)} {}
    Outcome outcome;
  };

  explicit Trial(const Setting& setting);

  Outcome outcome_of(const Steps& steps);
  void event(std::string text);
  void note(std::string text);
  void await_declare_command();
  void write_declaration();
  void run_declare_command();
  /// Waits a moment. Throws if a kept claim is broken, or the run is interrupted.
  void tick();
  /// Tests the kept claims. Any thread may call it.
  void observe();
  [[nodiscard]] bool is_overdue() const;
  /// Waits until there has been no objection for `lasting`. Throws `otherwise` if there is one after the
  /// bound.
  void await(Verdict otherwise, const std::string& expected, Duration lasting,
             const std::function<Objection()>& test);
  [[nodiscard]] int strikes_left();

  const Settings& settings_;
  std::stop_token interrupted_;
  TimePoint started_{TimePoint::clock::now()};
  TimePoint last_event_{started_};
  TimePoint last_alive_{started_};  // When the registrar was last seen to have a process.
  std::vector<Note> notes_;
  Declaration declaration_;
  std::list<Application> applications_;

  std::mutex mutex_;  // Guards the five members below, which the agent's threads use too.
  std::vector<Claim> kept_;
  std::optional<Decided> broken_;
  int strikes_injected_{};
  std::optional<std::uintmax_t> output_before_fault_;
  bool is_over_{};

  // The agent's threads use the members above, and the registrar needs the agent while it ends.
  TestAgent agent_;
  RegistrarUnderTest registrar_;
};

}  // namespace consul_sync::mocks::conform
