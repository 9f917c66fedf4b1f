#pragma once

#include <string>

#include "agent/core.h"
#include "front/query.h"

// The agent's PUT routes.

namespace consul_sync::mocks::writes {

/// A write that has been decoded from its request. It may refer to the `Query`.
struct Write {
  Answer<> understood{};
  Core::Work work{};
  std::string id{};
  std::string name{};
};

using Decode = Write(const Query& query, Profile profile);

Decode register_service, deregister_service, set_maintenance;
Decode register_check, deregister_check, update_check, pass_check, warn_check, fail_check;

}  // namespace consul_sync::mocks::writes
