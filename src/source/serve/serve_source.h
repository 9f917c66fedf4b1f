#pragma once

#include <memory>
#include <optional>

#include "consul_sync/syncer.h"
#include "runtime/event_queue.h"
#include "source/serve/settings.h"
#include "source/source.h"

namespace consul_sync::source::serve {

/// Takes JSON-RPC requests from a parent process on standard input, and writes replies and events to standard
/// output. Each request needs an answer of its own, so this source makes its calls on the syncer directly,
/// and has no units. It reports only whether everything has been declared.
///
/// A parent that stops reading blocks nothing here. Its further requests then wait in the pipe, and events
/// wait in their bounded queue.
class ServeSource final : public Source {
 public:
  /// The inbox must get the syncer's events, and must outlive this object.
  ServeSource(Settings settings, EventInbox& events);
  /// Answers the calls that still wait as `cancelled`.
  ~ServeSource() override;

  /// No request is read before this call. The syncer must outlive this object.
  void attach(Syncer& syncer);
  /// Whether the input has ended, and the calls that wait have had a moment to finish.
  [[nodiscard]] bool has_ended() const;

  [[nodiscard]] Wakeup wakeup() const override;
  std::optional<SourceUpdate> poll(TimePoint now) override;
  void reload() override {}

 private:
  class Session;

  Settings settings_;
  EventInbox& events_;
  std::unique_ptr<Session> session_;
};

}  // namespace consul_sync::source::serve
