#pragma once

#include <optional>

#include "base/backoff.h"
#include "source/docker/container_states.h"
#include "source/source.h"

namespace consul_sync::docker {

/// The name under which a failure of the engine is among the problems of an update.
inline constexpr auto engine_problem = "the container engine";

/// The running containers of an engine. An engine that is away or slow is a problem to report, and never a
/// reason to remove a service.
class DockerSource final : public source::Source {
 public:
  enum class Mode {
    once,    ///< The first poll reads every container.
    follow,  ///< Each poll sends only the requests about one container, so that a stop signal is never kept
             ///< waiting.
  };

  DockerSource(EngineAddress address, ContainerRules rules, Mode mode);

  [[nodiscard]] Wakeup wakeup() const override;
  std::optional<source::SourceUpdate> poll(TimePoint now) override;
  void reload() override {
    distrust_next_list_ = true;
    list_at_ = TimePoint::min();
  }

 private:
  /// Returns whether there was any.
  bool take_news(TimePoint now, source::SourceUpdate& update);
  /// Returns whether a request was due.
  bool send_next_request(TimePoint now, source::SourceUpdate& update);
  void connect(TimePoint now);
  void list(TimePoint now);
  void inspect(const std::string& id, source::SourceUpdate& update);
  void lose_engine(Error error);

  EngineAddress address_;
  Mode mode_;
  bool needs_exited_;  // The containers that exited before this process started are still to be listed.
  ContainerStates states_;
  Notifier on_news_;
  std::optional<EngineClient> engine_;
  std::optional<EventStream> events_;

  TimePoint list_at_{TimePoint::min()};  // Without an engine, this is when to connect.
  bool is_listed_{};                     // A list has succeeded on this connection.
  TimePoint started_by_{TimePoint::min()};
  bool may_be_starting_{};  // The last list was empty, and that is not believed yet.
  Duration timeout_{EngineClient::usual_timeout};
  bool distrust_next_list_{};
  std::optional<Error> problem_;
  int failures_{};
  Jitter jitter_{1};
};

}  // namespace consul_sync::docker
