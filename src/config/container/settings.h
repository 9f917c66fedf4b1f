#pragma once

#include <functional>
#include <string>
#include <vector>

namespace consul_sync::container {

/// The operator's choices on how containers become services.
struct Settings {
  std::string address{};          ///< Replaces the address at which a port is published.
  std::string default_address{};  ///< For a port that is published on every address. Empty means the node's.
  bool internal{};                ///< Use the container's own address and ports.
  /// Use the container's address on the first of these networks that it has joined. This implies `internal`.
  std::vector<std::string> networks{};
  bool prefer_ipv6{};
  std::string address_label{};      ///< A label whose value, if a container has it, is the address.
  bool only_named{};                ///< Leave out a port for which no name is given.
  std::vector<std::string> tags{};  ///< These are added to every service.
  bool allow_scripts{};             ///< Whether a container may give the agent a command to run.
  std::string script_advice{};      ///< This is added to the error about a script that is not allowed.

  /// Returns the address that clients get for a service that has none. It may ask the agent.
  std::function<std::string()> node_address{[] { return "127.0.0.1"; }};
  /// The variables that become meta, as labels do. Applications keep credentials in their variables.
  std::vector<std::string> meta_variables{};
  bool meta_from_all_variables{};
  /// Whether a running process reports each HEALTHCHECK's later results. If none does, a TTL check would
  /// lapse, so the present result decides whether the container has services.
  bool follows_healthchecks{};

  enum class NameFrom { image, compose };
  NameFrom name_from{};       ///< What names a service for which no key gives a name.
  std::string name_advice{};  ///< How to choose `NameFrom::compose`, for the error about a shared name.
  std::vector<std::string>
      tag_label_prefixes{};  ///< A label that starts with one becomes the tag `KEY=VALUE`.
};

}  // namespace consul_sync::container
