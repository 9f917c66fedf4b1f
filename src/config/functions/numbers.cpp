#include <algorithm>
#include <cmath>
#include <utility>

#include "config/functions/families.h"

namespace consul_sync::functions {
namespace {

double as_double(Call& call, std::size_t argument) {
  const auto value = call.number(argument).to_double();
  if (std::isinf(value) && call.number(argument).is_finite()) call.fail(argument, "the number is too large");
  return value;
}

// Uses repeated squaring in order to round as Go does. `std::pow` can differ in the last digit.
double whole_power(double base, std::int64_t exponent) {
  double result = 1;
  for (auto rest = std::abs(exponent); rest > 0; rest /= 2) {
    if (rest % 2 == 1) result *= base;
    base *= base;
  }
  return exponent < 0 ? 1 / result : result;
}

Value extreme(Call& call, bool greatest) {
  auto best = call.number(0);
  for (std::size_t i = 1; i < call.size(); ++i) {
    const auto& number = call.number(i);
    if (greatest ? number > best : number < best) best = number;
  }
  return Value::number(std::move(best));
}

}  // namespace

Value abs(Call& call) { return Value::number(call.number(0).abs()); }
Value ceil(Call& call) { return Value::number(call.number(0).ceil()); }
Value floor(Call& call) { return Value::number(call.number(0).floor()); }
Value max(Call& call) { return extreme(call, true); }
Value min(Call& call) { return extreme(call, false); }

Value log(Call& call) {
  const auto number = as_double(call, 0);
  return Value::number(Number::from_double(std::log(number) / std::log(as_double(call, 1))));
}

Value pow(Call& call) {
  const auto base = as_double(call, 0);
  const auto exponent = as_double(call, 1);
  const bool whole = std::abs(exponent) < 1e6 && exponent == std::trunc(exponent);
  const auto squared = whole ? whole_power(base, static_cast<std::int64_t>(exponent)) : 0;
  return Value::number(Number::from_double(std::isnormal(squared) ? squared : std::pow(base, exponent)));
}

Value parseint(Call& call) {
  if (call.value(0).kind() != Kind::string) call.fail(0, "expected a string");
  const auto base = call.integer(1);
  if (base < 2 || base > 62) call.fail(1, "the base must be from 2 to 62");
  call.budget().spend(call.string(0).size());
  auto number = Number::parse_integer(call.string(0), static_cast<int>(base));
  if (!number) call.fail(0, "this is not a whole number in that base");
  return Value::number(std::move(*number));
}

Value signum(Call& call) {
  const auto number = call.integer(0);
  return Value::number(Number{number < 0 ? -1 : std::min<std::int64_t>(number, 1)});
}

}  // namespace consul_sync::functions
