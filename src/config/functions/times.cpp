#include <array>
#include <chrono>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "config/functions/families.h"
#include "config/functions/timestamp.h"
#include "config/hcl/diagnostic.h"
#include "config/hcl/unicode.h"

namespace consul_sync::functions {
namespace {

namespace chrono = std::chrono;

Timestamp timestamp_argument(Call& call, std::size_t argument) {
  call.budget().spend(40 + call.string(argument).size());
  const auto time = parse_timestamp(call.string(argument));
  if (!time) call.fail(argument, "expected a time such as 2024-01-31T09:30:00Z");
  return *time;
}

std::optional<std::string> zone_field(chrono::minutes zone, std::size_t repeats) {
  if (repeats == 2 || repeats > 5) return std::nullopt;
  if (zone.count() == 0 && repeats <= 3) return repeats == 1 ? "Z" : "UTC";
  const auto minutes = std::abs(zone.count());
  return fmt::format("{}{:02}{}{:02}", zone.count() < 0 ? '-' : '+', minutes / 60,
                     repeats == 1 || repeats == 5 ? ":" : "", minutes % 60);
}

// Formats the field that a run of one letter, such as `MMM`, selects. Returns nothing for an unknown field.
std::optional<std::string> date_field(const Timestamp& time, std::string_view run) {
  static constexpr std::array months{"January", "February", "March",     "April",   "May",      "June",
                                     "July",    "August",   "September", "October", "November", "December"};
  static constexpr std::array weekdays{"Sunday",   "Monday", "Tuesday", "Wednesday",
                                       "Thursday", "Friday", "Saturday"};
  const auto midnight = chrono::floor<chrono::days>(time.local);
  const chrono::year_month_day date{midnight};
  const chrono::hh_mm_ss clock{time.local - midnight};
  const auto hour = clock.hours().count();
  const auto year = static_cast<int>(date.year());
  const auto month = static_cast<unsigned>(date.month());
  const auto weekday = chrono::weekday{midnight}.c_encoding();

  if (run == "YYYY") return fmt::format("{}{:04}", year < 0 ? "-" : "", std::abs(year));
  if (run == "YY") return fmt::format("{:02}", year % 100);
  if (run == "MMMM" || run == "MMM")
    return std::string{months.at(month - 1)}.substr(0, run == "MMM" ? 3 : std::string::npos);
  if (run == "EEEE" || run == "EEE")
    return std::string{weekdays.at(weekday)}.substr(0, run == "EEE" ? 3 : std::string::npos);
  if (run == "AA") return hour < 12 ? "AM" : "PM";
  if (run == "aa") return hour < 12 ? "am" : "pm";
  if (run.front() == 'Z') return zone_field(time.zone, run.size());

  const std::array<std::int64_t, 6> numbers{month,
                                            static_cast<unsigned>(date.day()),
                                            hour,
                                            (hour + 11) % 12 + 1,
                                            clock.minutes().count(),
                                            clock.seconds().count()};
  const auto which = std::string_view{"MDhHms"}.find(run.front());
  if (which == std::string_view::npos || run.size() > 2) return std::nullopt;
  return fmt::format("{:0{}}", numbers.at(which), run.size());
}

// Text between single quotes is copied unchanged. Two single quotes in a row produce one.
Value format_time(Call& call, std::string_view layout, const Timestamp& time) {
  call.budget().spend(4 * layout.size());
  std::string out;
  bool quoted = false;
  while (!layout.empty()) {
    std::size_t taken = 1;
    if (layout.starts_with("''")) {
      out += '\'';
      taken = 2;
    } else if (layout.front() == '\'') {
      quoted = !quoted;
    } else if (quoted || !hcl::unicode::is_ascii_letter(layout.front())) {
      out += layout.front();
    } else {
      const auto run = layout.substr(0, layout.find_first_not_of(layout.front()));
      const auto field = date_field(time, run);
      if (!field) {
        call.fail(0,
                  fmt::format("{} is no part of a date; put plain words in single quotes", hcl::cite(run)));
      }
      out += *field;
      taken = run.size();
    }
    layout.remove_prefix(taken);
  }
  if (quoted) call.fail(0, "a single quote is never closed");
  return call.budget().text(std::move(out));
}

}  // namespace

Value formatdate(Call& call) { return format_time(call, call.string(0), timestamp_argument(call, 1)); }

Value timeadd(Call& call) {
  auto time = timestamp_argument(call, 0);
  call.budget().spend(call.string(1).size());
  const auto duration = parse_duration(call.string(1));
  if (!duration) call.fail(1, "expected a duration such as 1h30m");
  const auto whole = chrono::duration_cast<chrono::seconds>(*duration);
  time.local += whole + chrono::floor<chrono::seconds>(time.fraction + (*duration - whole));
  return format_time(call, "YYYY-MM-DD'T'hh:mm:ssZ", time);
}

}  // namespace consul_sync::functions
