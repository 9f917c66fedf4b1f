#include "source/docker/registrator_cleanup.h"

#include <algorithm>
#include <chrono>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/quiet_thread.h"
#include "base/text.h"
#include "model/describe.h"
#include "runtime/one_shot.h"
#include "source/docker/engine_client.h"
#include "target/agent/agent_target.h"

namespace consul_sync::docker {

RegistratorCleanup::RegistratorCleanup(std::unique_ptr<Agent> agent, EngineAddress engine, Owner owner,
                                       std::string host_name, Mode mode, Log log)
    : agent_(std::move(agent)),
      engine_(std::move(engine)),
      scope_{std::move(owner), {std::move(host_name)}},
      mode_(mode),
      log_(std::move(log)),
      thread_(quiet_thread([this](const std::stop_token& stop) { run(stop); })) {}

void RegistratorCleanup::run(const std::stop_token& stop) {
  const std::stop_callback cancel{stop, [this] { agent_->cancel(); }};
  using namespace std::chrono_literals;
  constexpr Duration longest_wait = 15s;
  for (Duration wait = 250ms;; wait = std::min(wait * 3 / 2, longest_wait)) {
    const auto step = take_step();
    if (step && (mode_ == Mode::remove ? step->is_finished() : step->waiting.empty())) return;
    if (!step && mode_ == Mode::remove && step.error().kind != Error::Kind::cancelled)
      warn_once("cannot clean up after registrator yet: " + step.error().message);
    if (step && mode_ == Mode::remove && wait == longest_wait) {
      for (const auto& id : step->waiting) {
        warn_once(
            fmt::format("registrator's service {} stays, because its container is running and has no "
                        "successor that passes",
                        in_quotes(id.str())));
      }
    }
    if (!pause_until(stop, TimePoint::clock::now() + wait)) return;
  }
}

Result<CleanupStep> RegistratorCleanup::take_step() {
  // The daemon reports a token file that cannot be read.
  std::ignore = agent_->reload_credentials();
  AgentTarget target{*agent_};
  auto observed = observe(target);
  if (!observed) return fail(observed.error());
  // The engine is read second, so that it knows every container that the agent had a service for.
  if (const auto read = read_engine(); !read) return fail(read.error());

  auto step = next_cleanup_step(*observed, scope_);
  for (const auto& [id, note] : step.renamed) warn_once(note);
  if (mode_ == Mode::report) return step;
  for (const auto& [id, reason] : step.maintenance) {
    if (const auto set = target.set_maintenance(*observed->find(id), reason); !set)
      warn_once(set.error().message);
  }
  purge(target, std::move(*observed), step.removals, [&](const Turn& turn, const Result<Outcome>& result) {
    if (!result) return warn_once(result.error().message);
    log_(LogLevel::info,
         fmt::format("removed {}: registrator had left it", describe(service_of(turn.action))));
  });
  return step;
}

Result<> RegistratorCleanup::read_engine() {
  auto engine = EngineClient::connect(engine_);
  const auto host_name = engine.and_then(&EngineClient::host_name);
  if (!host_name) return fail(host_name.error());
  scope_.host_names.insert(*host_name);
  return engine->list().map([&](const std::vector<ListedContainer>& listed) {
    scope_.containers.clear();
    for (const auto& container : listed) scope_.containers.insert(container.name);
  });
}

void RegistratorCleanup::warn_once(const std::string& message) {
  if (warned_.insert(message).second) log_(LogLevel::warning, message);
}

}  // namespace consul_sync::docker
