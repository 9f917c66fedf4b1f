#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "base/object_splitter.h"
#include "base/posix.h"
#include "source/docker/engine_client.h"

namespace consul_sync::docker {

/// Something that has happened to one container.
struct ContainerEvent {
  enum class Kind {
    started,
    changed,          ///< Its state, name or health has changed.
    probed,           ///< Podman has run its HEALTHCHECK, and may not have stored the result yet.
    network_changed,  ///< It has joined or left a network.
    signalled,
    ended,
    removed,
  };

  Kind kind{};
  std::string container;
  int signal{};  ///< It is 0 under Podman, which does not say, or if a label named `signal` is in its place.
  std::optional<int> exit_code{};
};

/// Reads one object of the engine's `/events`. Returns nothing for an event that changes no service.
std::optional<ContainerEvent> parse_event(std::string line);

/// Receives the engine's events on a thread and a connection of its own.
class EventStream {
 public:
  struct News {
    bool subscribed{};  ///< The engine has just accepted the subscription.
    std::vector<ContainerEvent> events{};
    std::optional<Error> end{};  ///< Why the stream has ended, if it has.
  };

  /// `on_news` is notified whenever there is something to take. It must outlive the stream.
  EventStream(const EngineClient& engine, const Notifier& on_news);
  EventStream(const EventStream&) = delete;
  EventStream& operator=(const EventStream&) = delete;
  ~EventStream();

  News take();

 private:
  void run(const std::string& target);
  bool receive(std::string_view piece);
  void publish(const std::function<void(News&)>& change);

  EngineConnection connection_;
  const Notifier& on_news_;
  ObjectSplitter splitter_{most_object_bytes};
  std::mutex mutex_;
  News news_;
  std::jthread thread_;
};

}  // namespace consul_sync::docker
