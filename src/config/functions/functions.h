#pragma once

#include "config/hcl/scope.h"

namespace consul_sync::functions {

/// The functions of a Nomad job file, for `ScopeOptions::functions`.
const hcl::FunctionTable* nomad();

}  // namespace consul_sync::functions
