#pragma once

#include <string>
#include <string_view>

#include "agent/answer.h"
#include "consul_sync/mocks/fake_agent.h"

namespace consul_sync::mocks {

/// The path without empty and dot segments, which is where Go's router redirects to.
std::string cleaned_path(std::string_view path);

/// What the agent's router does before any handler runs. Old routers clean the decoded path, and new ones the
/// path as it was sent.
Answer<> pass_router(Profile profile, std::string_view sent, std::string_view decoded);

/// The same for a path that ends in this ID, escaped as one segment.
Answer<> pass_router(Profile profile, std::string_view id);

}  // namespace consul_sync::mocks
