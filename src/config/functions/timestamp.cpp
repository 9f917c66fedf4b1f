#include "config/functions/timestamp.h"

#include <string>
#include <utility>

#include <re2/re2.h>

namespace consul_sync::functions {

bool Timestamp::is_after(const Timestamp& other) const {
  return std::pair{local - zone, fraction} > std::pair{other.local - other.zone, other.fraction};
}

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  namespace chrono = std::chrono;
  static const RE2 rfc3339{
      R"((\d{4})-(\d\d)-(\d\d)T([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(?:\.(\d+))?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d))"};
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  std::string fraction;
  std::string zone;
  const bool matches =
      RE2::FullMatch(text, rfc3339, &year, &month, &day, &hour, &minute, &second, &fraction, &zone);
  const chrono::year_month_day date{chrono::year{year}, chrono::month{month}, chrono::day{day}};
  if (!matches || !date.ok()) return {};
  fraction.resize(9, '0');
  const chrono::minutes offset{zone == "Z" ? 0
                                           : 60 * std::stoi(zone.substr(1, 2)) + std::stoi(zone.substr(4))};
  return Timestamp{
      chrono::sys_days{date} + chrono::hours{hour} + chrono::minutes{minute} + chrono::seconds{second},
      chrono::nanoseconds{std::stol(fraction)}, zone.front() == '-' ? -offset : offset};
}

}  // namespace consul_sync::functions
