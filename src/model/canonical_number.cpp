#include "model/canonical_number.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <string>

#include <fmt/format.h>

// Stored digests hold the digits that Loitsch's Grisu2 algorithm chooses. For about one number in a thousand
// those are not the shortest digits, which `std::to_chars` and fmt give, so neither can be used here.

namespace consul_sync::canonical {
namespace {

using Wide = __uint128_t;

/// `significand * 2^exponent`
struct Binary {
  std::uint64_t significand;
  int exponent;
};

/// `digits * 10^exponent`
struct Decimal {
  std::uint64_t digits;
  int exponent;
};

std::uint64_t rounded_upper_half(Wide number) {
  return static_cast<std::uint64_t>((number + (Wide{1} << 63)) >> 64);
}

/// Returns `10^power`, rounded to 64 significant bits.
Binary power_of_ten(int power) {
  Wide significand = Wide{1} << 127;
  int exponent = -127;
  for (int step = 0; step < std::abs(power); ++step) {
    significand = power > 0 ? significand / 16 * 10 : significand / 10;
    if (power > 0) exponent += 4;
    for (; significand >> 127 == 0; --exponent) significand <<= 1;
  }
  return {rounded_upper_half(significand), exponent + 64};
}

/// Takes a positive number.
Decimal grisu2(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const auto fraction = bits & ((std::uint64_t{1} << 52) - 1);
  const auto biased = static_cast<int>(bits >> 52);
  const auto exact =
      biased == 0 ? Binary{fraction, -1074} : Binary{fraction | std::uint64_t{1} << 52, biased - 1075};

  // Every number between the midpoints to the two neighbouring doubles reads back as this double.
  const int shift = std::countl_zero(exact.significand);
  const auto middle = exact.significand << shift;
  const auto gap_above = std::uint64_t{1} << (shift - 1);
  const auto gap_below = fraction == 0 && biased > 1 ? gap_above / 2 : gap_above;

  // Scale by one of the powers 10^-300, 10^-292, ..., so that 32 to 60 bits are left after the point.
  const int exponent = exact.exponent - shift;
  const auto least_power = static_cast<int>(std::ceil((-61 - exponent) * 78913.0 / (1 << 18)));
  const int power = (least_power + 307) / 8 * 8 - 300;
  const auto scale = power_of_ten(power);
  const auto scaled = [&](std::uint64_t number) {
    return rounded_upper_half(Wide{number} * scale.significand);
  };
  Wide rest = scaled(middle + gap_above) - 1;
  Wide width = rest - (scaled(middle - gap_below) + 1);
  Wide distance = rest - scaled(middle);

  // Take digits from the upper bound, starting at 10^9, until what is left of it is within the interval.
  Wide unit = Wide{1'000'000'000} << -(exponent + scale.exponent + 64);
  Decimal decimal{0, 9 - power};
  for (;; --decimal.exponent) {
    decimal.digits = decimal.digits * 10 + static_cast<std::uint64_t>(rest / unit);
    rest %= unit;
    if (rest <= width) break;
    rest *= 10;
    width *= 10;
    distance *= 10;
  }
  // Lower the last digit while that stays within the interval and comes closer to the number.
  for (; rest + unit <= width && 2 * rest + unit < 2 * distance; rest += unit) --decimal.digits;
  return decimal;
}

std::string positive_number(double value) {
  const auto decimal = grisu2(value);
  auto digits = std::to_string(decimal.digits);
  const int point = static_cast<int>(digits.size()) + decimal.exponent;
  if (point <= -4 || point > 15) {
    if (digits.size() > 1) digits.insert(1, ".");
    return fmt::format("{}e{:+03}", digits, point - 1);
  }
  if (point <= 0) return "0." + std::string(static_cast<std::size_t>(-point), '0') + digits;
  if (decimal.exponent < 0) return digits.insert(static_cast<std::size_t>(point), ".");
  return digits + std::string(static_cast<std::size_t>(decimal.exponent), '0') + ".0";
}

}  // namespace

Json real_number(double value) {
  return {(std::signbit(value) ? "-" : "") + (value == 0 ? "0.0" : positive_number(std::abs(value)))};
}

}  // namespace consul_sync::canonical
