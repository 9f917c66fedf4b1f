#include "base/duration.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>

namespace consul_sync {
namespace {

constexpr std::int64_t microsecond = 1000;
constexpr std::int64_t millisecond = 1000 * microsecond;
constexpr std::int64_t second = 1000 * millisecond;
constexpr std::int64_t minute = 60 * second;
constexpr std::int64_t hour = 60 * minute;

struct DurationUnit {
  std::string_view name;
  std::int64_t nanoseconds;
};

// Go accepts both the micro sign and the Greek letter mu, which look alike.
constexpr std::array<DurationUnit, 8> duration_units{{{"ns", 1},
                                                      {"us", microsecond},
                                                      {"\u00b5s", microsecond},
                                                      {"\u03bcs", microsecond},
                                                      {"ms", millisecond},
                                                      {"s", second},
                                                      {"m", minute},
                                                      {"h", hour}}};

std::string_view take_prefix(std::string_view& text, std::size_t length) {
  const auto taken = text.substr(0, length);
  text.remove_prefix(taken.size());
  return taken;
}

// Takes one number and its unit, such as `1.5h`, and returns it in nanoseconds.
std::optional<std::int64_t> take_term(std::string_view& text) {
  constexpr auto digits = "0123456789";
  const auto whole = take_prefix(text, text.find_first_not_of(digits));
  std::string_view fraction;
  if (text.starts_with('.')) fraction = take_prefix(text, text.find_first_not_of(digits, 1)).substr(1);
  const auto name = take_prefix(text, text.find_first_of(".0123456789"));
  const auto* unit = std::ranges::find(duration_units, name, &DurationUnit::name);
  if (unit == duration_units.end() || (whole.empty() && fraction.empty())) return {};

  std::int64_t total = 0;
  for (const char digit : whole) {
    if (__builtin_mul_overflow(total, 10, &total) ||
        __builtin_add_overflow(total, (digit - '0') * unit->nanoseconds, &total)) {
      return {};
    }
  }
  std::int64_t part = 0;
  for (const char digit : std::views::reverse(fraction))
    part = (part + (digit - '0') * unit->nanoseconds) / 10;
  if (__builtin_add_overflow(total, part, &total)) return {};
  return total;
}

std::string in_units_of(std::uint64_t unit, std::uint64_t nanoseconds) {
  auto whole = std::to_string(nanoseconds / unit);
  if (nanoseconds % unit == 0) return whole;
  // Adding the unit gives the fraction its leading zeros.
  const auto fraction = std::to_string(unit + nanoseconds % unit).substr(1);
  return whole + '.' + fraction.substr(0, fraction.find_last_not_of('0') + 1);
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text == "0") return Duration::zero();
  if (text.empty()) return {};
  std::int64_t total = 0;
  while (!text.empty()) {
    const auto term = take_term(text);
    if (!term || __builtin_add_overflow(total, *term, &total)) return {};
  }
  return Duration{negative ? -total : total};
}

std::string format_duration(Duration duration) {
  const auto bits = static_cast<std::uint64_t>(duration.count());
  const std::uint64_t size = duration.count() < 0 ? 0 - bits : bits;
  std::string out = duration.count() < 0 ? "-" : "";
  if (size == 0) return "0s";
  if (size < microsecond) return out + std::to_string(size) + "ns";
  if (size < millisecond) return out + in_units_of(microsecond, size) + "\u00b5s";
  if (size < second) return out + in_units_of(millisecond, size) + "ms";
  if (size >= hour) out += std::to_string(size / hour) + "h";
  if (size >= minute) out += std::to_string(size % hour / minute) + "m";
  return out + in_units_of(second, size % minute) + "s";
}

}  // namespace consul_sync
