#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/container/container.h"
#include "source/docker/engine_address.h"
#include "source/docker/engine_connection.h"

namespace consul_sync::docker {

/// The engine's list and its events hold each container's labels. Only this much of each entry is read, so
/// that one container cannot make them too large.
inline constexpr std::size_t most_object_bytes = std::size_t{1} << 20;

/// Returns the container's ID from the start of an entry that was cut.
std::string container_id_in(const std::string& text);

/// A running or paused container, as the engine's list shows it.
struct ListedContainer {
  std::string id;
  std::string name{};
  /// A hash that changes when the container's state, name, health, ports or addresses do.
  std::size_t summary{};
};

/// An owner that stays the same for one engine on one host, and differs from that of any other.
struct EngineOwner {
  Owner owner;
  bool has_engine_id{};  ///< Whether it tells the engine apart even without the host's name.
};

struct InspectedContainer {
  container::Container container;
  hcl::DataDocument reply;  ///< The container's ranges point into this.
};

/// The calls that consul-sync makes to Docker's API, which Podman offers too. One thread at a time may use
/// it.
class EngineClient {
 public:
  static constexpr Duration usual_timeout = std::chrono::seconds{4};

  /// Finds the engine, and agrees on an API version with it.
  static Result<EngineClient> connect(const EngineAddress& address);

  /// Sets the time that a list or an inspection may take.
  void set_timeout(Duration timeout) { timeout_ = timeout; }

  Result<std::vector<ListedContainer>> list();
  /// The same, but an empty list is an error if the engine says that containers are running.
  Result<std::vector<ListedContainer>> list_checking_emptiness();
  Result<std::vector<ListedContainer>> list_exited();
  /// Returns nothing if there is no such container. One that is too large is an error of the kind `invalid`.
  Result<std::optional<InspectedContainer>> inspect(const std::string& id_or_name);

  /// Returns the name of the engine's host.
  Result<std::string> host_name();
  Result<EngineOwner> default_owner();

  [[nodiscard]] const http::Endpoint& endpoint() const { return connection_->endpoint(); }
  /// Returns the start of every path, such as `/v1.44`.
  [[nodiscard]] const std::string& version_prefix() const { return version_prefix_; }

 private:
  Result<hcl::DataDocument> get_json(const std::string& path, Duration timeout);
  Result<std::vector<ListedContainer>> list_at(const std::string& path);
  Result<> read_routing_mesh(container::Container& task);

  std::unique_ptr<EngineConnection> connection_;
  std::string version_prefix_;
  Duration timeout_{usual_timeout};
};

inline const hcl::Data* member_at(const hcl::Data* object, std::string_view key) {
  return object != nullptr ? object->find(key) : nullptr;
}

/// Returns the text under a key of a JSON object, or "" if there is none.
std::string_view text_at(const hcl::Data* object, std::string_view key);

}  // namespace consul_sync::docker
