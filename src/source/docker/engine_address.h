#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "http/endpoint.h"

// In this folder, "engine" means a container engine: Docker or Podman.

namespace consul_sync::docker {

/// The places where the engine may listen.
class EngineAddress {
 public:
  /// Uses `given`, or else `DOCKER_HOST`, or else `other_sockets` and then Docker's and Podman's usual ones.
  static Result<EngineAddress> choose(const std::optional<std::string>& given,
                                      const std::vector<std::filesystem::path>& other_sockets = {});

  /// Returns the first socket that exists. While none does, it returns the first.
  [[nodiscard]] const http::Endpoint& find() const;

 private:
  std::vector<http::Endpoint> candidates_;
};

}  // namespace consul_sync::docker
