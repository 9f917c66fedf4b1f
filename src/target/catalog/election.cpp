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

Election::Election(CatalogTarget& target, Connect connect, const Owner& owner, TargetListener& listener)
    : target_(target),
      connect_(std::move(connect)),
      listener_(listener),
      lock_(owner, fmt::format("process {} on {}", getpid(), own_host_name())) {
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
    pause = lock_.advance(api);
    if (!stop.stop_requested()) publish(before);
  }
  // A cancelled connection takes no more requests. If this one fails, the session ends by itself.
  consul::CatalogApi last{connect_(std::chrono::seconds{2})};
  lock_.release(last);
}

void Election::publish(const WriterLock::State& before) {
  using enum Event::Kind;
  const auto post = [&](Event::Kind kind, std::string message) {
    listener_.post({.kind = kind, .message = std::move(message)});
  };
  const auto& state = lock_.state();
  if (state.error && state.error != before.error)
    post(failed, "cannot take part in the election of the catalog's writer: " + state.error->message);
  if (before.is_ours && !state.is_ours)
    post(warning, "this process has lost the writer's lock, and stops writing");
  if (state.is_ours && state.fence.session != before.fence.session) {
    post(writer_changed,
         "this process is now the catalog's writer: it alone writes the owner's external services");
  }
  if (!state.is_ours && state.writer && state.writer != before.writer)
    post(writer_changed, "standing by: the catalog's writer is " + printable(*state.writer));

  target_.set_fence(state.fence);
  listener_.set_writer({state.is_ours, state.writer, state.error}, state.writer_session());
}

}  // namespace consul_sync::catalog
