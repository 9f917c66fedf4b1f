#include "target/catalog/election.h"

#include <chrono>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "base/posix.h"
#include "base/quiet_thread.h"
#include "base/text.h"

namespace consul_sync::catalog {
namespace {

std::string this_process() { return fmt::format("process {} on {}", getpid(), own_host_name()); }

}  // namespace

Election::Election(CatalogTarget& target, Connect connect, const Owner& owner, TargetListener& listener)
    : target_(target),
      connect_(std::move(connect)),
      listener_(listener),
      lock_(owner, this_process()),
      notes_(owner, this_process(), listener) {
  publish(lock_.state());
  thread_ = quiet_thread([this](const std::stop_token& stop) { run(stop); });
}

void Election::run(const std::stop_token& stop) {
  consul::CatalogApi api{connect_({})};
  const std::stop_callback cancel{stop, [&] { api.cancel(); }};
  for (Duration pause{}; pause_until(stop, TimePoint::clock::now() + pause);) {
    // A bad credentials file is reported where the main connection reads it.
    std::ignore = api.reload_credentials();
    const auto before = lock_.state();
    pause = take_part(api);
    if (!stop.stop_requested()) publish(before);
  }
  // A cancelled connection takes no more requests. If this one fails, the session ends by itself.
  consul::CatalogApi last{connect_(std::chrono::seconds{2})};
  // The standby must know of an edit that we have only just written.
  if (lock_.state().is_ours && notes_.standby())
    std::ignore = notes_.exchange_as_writer(last, lock_.session());
  lock_.release(last);
}

Duration Election::take_part(consul::CatalogApi& api) {
  const auto fitness = listener_.fitness();
  if (!std::exchange(has_stalled_, !fitness.makes_progress) && has_stalled_) {
    announce(Event::Kind::failed,
             "this program has stopped making progress, so its session is not being renewed, and another "
             "process may become the catalog's writer");
  }
  if (has_stalled_) return std::chrono::seconds{1};

  // Only a process that has all its inputs speaks as the standby.
  const bool yields = !fitness.has_all_inputs && notes_.has_standby(api, lock_.session()).value_or(false);
  if (yields && lock_.state().is_ours) {
    announce(Event::Kind::warning,
             "not every input has loaded, so this process leaves the writer's lock to one whose inputs have");
    lock_.release(api);
  }
  const bool was_writer = lock_.state().is_ours;
  const auto pause = lock_.advance(api, !yields);
  if (lock_.state().error) return pause;

  const auto exchanged = exchange_notes(api, was_writer, fitness.has_all_inputs);
  const auto error = exchanged ? std::nullopt : std::optional{exchanged.error()};
  if (std::exchange(exchange_error_, error) != error && error && error->kind != Error::Kind::cancelled)
    announce(Event::Kind::failed, "cannot exchange second opinions with another process: " + error->message);
  return pause;
}

Result<> Election::exchange_notes(consul::CatalogApi& api, bool was_writer, bool has_all_inputs) {
  auto heard = was_writer && lock_.state().is_ours ? Result<>{} : notes_.listen_as_standby(api);
  if (lock_.state().is_ours) return notes_.exchange_as_writer(api, lock_.session());
  return heard && has_all_inputs ? notes_.speak_as_standby(api, lock_.session()) : heard;
}

void Election::announce(Event::Kind kind, std::string message) {
  listener_.post({.kind = kind, .message = std::move(message)});
}

void Election::publish(const WriterLock::State& before) {
  using enum Event::Kind;
  const auto& state = lock_.state();
  if (state.error && state.error != before.error)
    announce(failed, "cannot take part in the election of the catalog's writer: " + state.error->message);
  if (before.is_ours && !state.is_ours)
    announce(warning, "this process has lost the writer's lock, and stops writing");
  if (state.is_ours && state.fence.session != before.fence.session) {
    announce(writer_changed,
             "this process is now the catalog's writer: it alone writes the owner's external services");
  }
  if (!state.is_ours && state.writer && state.writer != before.writer)
    announce(writer_changed, "standing by: the catalog's writer is " + printable(*state.writer));
  if (const auto standby = state.is_ours ? notes_.standby() : std::nullopt;
      std::exchange(announced_standby_, standby) != standby && state.is_ours) {
    announce(writer_changed, standby
                                 ? printable(*standby) + " stands by, and a check now fails only if it agrees"
                                 : "no process stands by, so a check fails on this one's probe alone");
  }

  target_.set_fence(state.fence);
  listener_.set_writer({state.is_ours, state.writer, state.error, notes_.standby()}, state.writer_session());
}

}  // namespace consul_sync::catalog
