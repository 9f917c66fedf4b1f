#pragma once

#include <vector>

#include "config/container/checks.h"

namespace consul_sync::container {

/// Whether a key that declares no role was probably meant to: its value is a URL, or a path with no port.
bool resembles_role(const Key& key);

/// A label gives only a port and a path, so a container can have nothing probed but itself.
hcl::Outcome<std::vector<Role>> read_roles(const Keys& keys, const CheckedPort& checked);

}  // namespace consul_sync::container
