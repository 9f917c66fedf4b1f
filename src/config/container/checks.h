#pragma once

#include <vector>

#include "config/container/endpoints.h"
#include "config/container/keys.h"

namespace consul_sync::container {

/// The port whose checks are read.
struct CheckedPort {
  const Container& container;
  Port port;
  const Endpoints& endpoints;
  bool needs_check{};  ///< It gets a TCP check if its keys give no check, unless `check_tcp` is off.
};

/// Reads the `check_*` keys. Each kind that is given makes a check. `check_2_*` and so on make further
/// checks, with settings of their own. A key that has no effect is added to `found`: as an error if it is a
/// near miss of a setting, and else as a warning.
hcl::Outcome<std::vector<Check>> read_checks(const Keys& keys, const CheckedPort& checked,
                                             const Settings& settings, hcl::Diagnostics& found);

}  // namespace consul_sync::container
