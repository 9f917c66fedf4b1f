#pragma once

#include <string_view>

#include "consul_sync/result.h"

namespace consul_sync::consul {

/// What an HTTP status and its body mean. Only 200 is success.
Result<> interpret(int status, std::string_view body);

/// The same for a deregistration, where agents have three ways to say "already gone".
Result<> interpret_removal(int status, std::string_view body);

}  // namespace consul_sync::consul
