#pragma once

#include <chrono>
#include <csignal>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/hcl/data.h"
#include "consul_sync/check.h"

// What an engine's inspect reply says about one container. Only fields that Docker 20.10 to 29 and Podman 4
// and 5 all give are read.

namespace consul_sync::container {

/// A port inside the container.
struct Port {
  enum class Protocol { tcp, udp, sctp };

  int number{};
  Protocol protocol{};

  /// Reads `80` or `53/udp`. An image may expose a range or port 0, and those give nothing.
  static std::optional<Port> parse(std::string_view text);
  /// Returns text such as `80/tcp`.
  [[nodiscard]] std::string str() const;
  friend std::strong_ordering operator<=>(const Port&, const Port&) = default;
};

/// Where a port is published on the host.
struct Binding {
  std::string address;  ///< It is empty, `0.0.0.0` or `::` for every address of the host.
  int port{};
};

/// The container's addresses on one network. Either may be empty.
struct NetworkAddresses {
  std::string ipv4;
  std::string ipv6;
};

/// A label or an environment variable. Never print its value, which may be a secret.
struct Setting {
  std::string name;
  std::string value;
  hcl::Range range;
};

struct HealthcheckResult {
  Health health{};
  std::string output;
  Duration period{};  ///< The longest time between two results: the interval and the timeout.
  bool is_stale{};    ///< The result is so much older than that, that the engine must have stopped probing.
};

struct Container {
  enum class State { running, paused, restarting, stopped };

  std::string id;
  std::string name;
  std::string image;
  State state{};
  int exit_code{};
  std::string started_at;
  std::optional<Duration> run_length{};  ///< How long it has been running, or else how long it last ran.
  int restarts{};                        ///< How often its restart policy has started it again.
  std::optional<HealthcheckResult> healthcheck;  ///< Unset if the container has no HEALTHCHECK.
  int stop_signal{SIGTERM};
  Duration stop_timeout{std::chrono::seconds{10}};

  std::vector<Setting> labels;
  std::vector<Setting> environment;

  std::string network_mode;
  std::map<std::string, NetworkAddresses> networks;
  std::set<Port> exposed;
  std::map<Port, std::vector<Binding>> published;  ///< A port that is not published may have no binding.
  bool asks_to_publish{};  ///< Unlike `published`, this is known while it is not running.

  // Inspect does not tell these two. They are filled in for a task of a Swarm service.
  std::string ingress_network{"ingress"};
  std::map<Port, int> mesh_ports{};  ///< The ports that the routing mesh publishes on every node.

  hcl::Range range;  ///< This and the settings' ranges point into the reply, and are valid while it lives.

  [[nodiscard]] std::string short_id() const { return id.substr(0, 12); }
  /// Returns the ID or name of the container whose network this one uses, if it does.
  [[nodiscard]] std::optional<std::string> network_holder() const;
  /// Returns null if the label is missing or empty.
  [[nodiscard]] const Setting* find_label(std::string_view label) const;
  [[nodiscard]] bool started_after(const Container& other) const;
};

/// Whether the value has the keys of an inspect reply, or is a list that starts with one.
bool is_inspect_output(const hcl::Data& value);

using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

/// `now` is the time of the reply. A saved reply has none, and nothing in it then counts as old.
hcl::Outcome<Container> read_container(const hcl::Data& inspected, std::optional<WallTime> now = {});

}  // namespace consul_sync::container
