#pragma once

#include <optional>
#include <span>
#include <string>

#include <tl/expected.hpp>

#include "config/hcl/type.h"
#include "config/hcl/value.h"

namespace consul_sync::hcl {

/// HCL's conversions. A null converts to anything and stays null.
/// The error reads like `item 2: expected a number, found a string`, and never holds the value.
tl::expected<Value, std::string> convert(const Value& value, const Type& type);

/// The type to which all of `types` convert, if there is one.
std::optional<Type> unify(std::span<const Type> types);

}  // namespace consul_sync::hcl
