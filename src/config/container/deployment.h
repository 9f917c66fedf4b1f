#pragma once

#include <optional>
#include <string>

#include "config/container/container.h"

// What Compose, Swarm and Podman's pods say about the containers that they create.

namespace consul_sync::container {

struct ComposeService {
  std::string project;
  std::string name;
  friend std::strong_ordering operator<=>(const ComposeService&, const ComposeService&) = default;
};

std::optional<ComposeService> compose_service_of(const Container& container);

/// Returns the name of the Swarm service whose task the container is.
std::optional<std::string> swarm_service_of(const Container& container);

/// Returns the engine's name for a network that the container's Compose project or Swarm stack calls `name`.
std::optional<std::string> network_in_project(const Container& container, const std::string& name);

/// Whether `compose run` made it. It has its service's labels, but runs another command.
bool is_one_off(const Container& container);

/// Whether it only holds the network of a pod.
bool is_pod_infra(const Container& container);

/// Returns `web` for the image `registry:5000/shop/web:1.0`.
std::string name_of_image(const Container& container);

}  // namespace consul_sync::container
