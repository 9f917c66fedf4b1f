#pragma once

#include <cstddef>

namespace consul_sync {

/// The default of `AgentConfig::max_reply_bytes`. The list of all the agent's services must fit in one reply,
/// and so must the list of its checks.
inline constexpr std::size_t default_max_reply_bytes = std::size_t{64} << 20;

/// How much of a check's output an agent keeps, unless the check sets another limit.
inline constexpr std::size_t default_max_output_bytes = 4096;

}  // namespace consul_sync
