#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The two messages of `grpc.health.v1.Health/Check`, each with gRPC's five-byte prefix.

namespace consul_sync::probing::grpc_health {

inline constexpr std::uint64_t serving = 1;

/// An empty name asks about the whole server.
std::string request_for(std::string_view service);

/// Returns nothing unless the body is one uncompressed `HealthCheckResponse`.
std::optional<std::uint64_t> status_in(std::string_view body);

/// Returns, for example, "NOT_SERVING".
std::string name_of(std::uint64_t status);

}  // namespace consul_sync::probing::grpc_health
