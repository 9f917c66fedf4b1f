#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/interface.h"
#include "consul_sync/registrar.h"
#include "plan/action.h"
#include "plan/observed.h"
#include "target/notes.h"
#include "target/traits.h"

namespace consul_sync {

/// A status to report on a TTL check.
struct CheckResult {
  CheckId check;
  Health health{};
  std::string output;
  Secret token;
};

/// There is one result for each action. An error's message names the service and says what to do.
using Outcomes = std::vector<Result<Outcome>>;

/// Takes what a target's own threads learn. Any thread may call it.
class TargetListener {
 public:
  virtual ~TargetListener() = default;

  /// The name of the agent's node. It is empty until a list has shown it.
  virtual NodeName node() = 0;
  /// Any change may have been missed, so the target should be listed.
  virtual void resync() = 0;
  /// A watch has reported a change, which may be our own write.
  virtual void watch_fired() = 0;
  /// Success means that every change will lead to `watch_fired`.
  virtual void set_watching(const Result<>& watching) = 0;
  virtual void post(Event event) = 0;

  // Only an election calls the rest.

  struct Fitness {
    bool makes_progress{};  ///< See `SyncOptions::is_alive`.
    bool has_all_inputs{};
  };
  virtual Fitness fitness() = 0;
  /// `session` is the one with which this process is the writer, if it is.
  virtual void set_writer(WriterStatus status, const std::optional<std::string>& session) = 0;
  /// Each takes the other's note and returns this process's. The writer's is unset until a writer has shown
  /// that it is alive.
  virtual WriterNote note_as_writer(const StandbyReport& standby) = 0;
  virtual StandbyNote note_as_standby(const std::optional<WriterNote>& writer) = 0;
};

/// The threads that follow a target. They end when this is destroyed.
class Follower : public Interface {};

/// The place where services are registered. One thread at a time may use it. A call never throws and is never
/// retried, and the message of its error says what to do.
class Target : public Interface {
 public:
  [[nodiscard]] virtual Traits traits() const = 0;

  /// Lists what this token may see, and gives each listed service that token. The empty token stands for the
  /// connection's own.
  virtual Result<Listing> list(const Secret& token) = 0;

  /// Sends each action's requests, in an order that is safe to interrupt at any point.
  virtual Outcomes write(std::span<const Action* const> actions) = 0;
  virtual std::vector<Result<>> report(std::span<const CheckResult> results) = 0;

  /// With a reason, maintenance mode begins. Without one, it ends.
  virtual Result<> set_maintenance(const Service& service, const std::optional<std::string>& reason) = 0;

  /// Returns what Consul's clients see of the services that were just listed.
  virtual Result<Observed> published(const Observed& listed) = 0;

  /// Starts whatever a long-running process needs beside its own requests, such as watches or an election.
  /// The result may be null. The target and the listener must outlive it.
  virtual std::unique_ptr<Follower> follow(TargetListener& listener, const SyncOptions& options) = 0;

  // `Agent` documents these three. If there is no other connection, all work takes turns on this one.
  virtual Result<bool> reload_credentials() = 0;
  [[nodiscard]] virtual std::unique_ptr<Target> another_connection() const = 0;
  virtual void cancel() = 0;
};

/// Lists with the connection's token and then with each further one, and merges the lists.
Result<Observed> observe(Target& target, const std::vector<Secret>& tokens = {});
/// Adds to a list what these tokens see.
Result<Observed> observe_further(Target& target, Observed observed, const std::vector<Secret>& tokens);

}  // namespace consul_sync
