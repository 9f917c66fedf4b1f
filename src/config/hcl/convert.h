#pragma once

#include <optional>
#include <span>
#include <string>

#include <tl/expected.hpp>

#include "config/hcl/type.h"
#include "config/hcl/value.h"

namespace consul_sync::hcl {

/// Converts `value` to `type` by HCL's rules. A null converts to any type and stays null. An error reads like
/// `item 2: expected a number, found a string`. It never includes the value, which may be a secret.
tl::expected<Value, std::string> convert(const Value& value, const Type& type);

/// The type to which all of `types` convert, if there is one.
std::optional<Type> unify(std::span<const Type> types);

}  // namespace consul_sync::hcl
