#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "consul_sync/workload.h"

// What a role adds to a service, and how the agent's copy of the service shows that.

namespace consul_sync {

inline constexpr Duration shortest_role_interval = std::chrono::milliseconds{100};
// With these two limits, the roles mark fits in a meta value.
inline constexpr std::size_t most_roles = 8;
inline constexpr std::size_t longest_role_name = 48;

bool is_role_name(std::string_view text);

/// Returns the name of the service's role at this index, which may be a default.
std::string role_name(const Service& service, std::size_t index);

/// Gives each of the service's roles its name and its timeout.
void complete_roles(Service& service);

/// Returns the service as the agent is to hold it: with what the selected roles add, and with the roles mark.
Service with_roles(Service service, const std::function<bool(const Role&)>& is_held);

struct MarkedRole {
  std::string name;
  bool held{};
  bool operator==(const MarkedRole&) const = default;
};

/// Reads the roles mark.
std::vector<MarkedRole> marked_roles(const Service& registered);
bool holds_role(const Service& registered, const std::string& name);

// A role's last result is a line in the output of the lease. It costs no write there, and `status` can read
// it.

std::string role_result_line(const std::string& name, std::string_view result);
/// Returns the result that `role_result_line` put in the output, or "".
std::string role_result_in(std::string_view lease_output, const std::string& name);

}  // namespace consul_sync
