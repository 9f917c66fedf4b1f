#pragma once

#include "model/canonical_json.h"

namespace consul_sync::canonical {

/// Writes a finite number that is not an integer in JSON: `1.5`, `100.0`, `1e-07`, `1.5e+20`.
Json real_number(double value);

}  // namespace consul_sync::canonical
