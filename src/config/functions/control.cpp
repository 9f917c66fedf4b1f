#include <utility>

#include "config/functions/families.h"
#include "config/hcl/convert.h"

namespace consul_sync::functions {

Value can(Call& call) { return Value::boolean(call.attempt(0).has_value()); }

// If every argument fails, the last one's error is reported, because it names a cause.
Value try_each(Call& call) {
  const auto last = call.size() - 1;
  for (std::size_t i = 0; i < last; ++i) {
    if (auto value = call.attempt(i)) return std::move(*value);
  }
  call.evaluate(last);
  return call.nullable(last);
}

Value convert(Call& call) {
  call.evaluate(0);
  const auto type = call.type(1);
  return call.nullable(0).is_null() ? Value::null(type) : call.value(0, type);
}

Value coalesce(Call& call) {
  const auto type = hcl::unify(hcl::types_of(call.arguments()));
  if (!type) call.fail("the arguments have no type in common");
  for (std::size_t i = 0; i < call.size(); ++i) {
    if (!call.nullable(i).is_null()) return call.value(i, *type);
  }
  call.fail("every argument is null");
}

}  // namespace consul_sync::functions
