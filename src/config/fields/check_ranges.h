#pragma once

#include "config/hcl/source.h"

namespace consul_sync::fields {

/// Where the parts of one check were written. A part that was not written has the range of the whole.
struct CheckRanges {
  hcl::Range whole{};
  hcl::Range id{};
  hcl::Range target{};  ///< The key that gives the URL or the `host:port`.
};

}  // namespace consul_sync::fields
