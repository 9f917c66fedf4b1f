#include "config/jobspec/versions.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "config/jobspec/scanning.h"

namespace consul_sync::jobspec {
namespace {

struct Version {
  std::vector<std::uint64_t> numbers;  ///< As many as were written.
  std::vector<std::string_view> prerelease;

  [[nodiscard]] std::uint64_t number(std::size_t i) const { return i < numbers.size() ? numbers[i] : 0; }
};

struct VersionBound {
  std::string_view relation;
  Version version;
};

bool is_version_identifier(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char c) { return is_ascii_alphanumeric(c) || c == '-' || c == '~'; });
}

std::optional<Version> parse_version(std::string_view text, VersionRules rules) {
  if (text.starts_with('v')) text.remove_prefix(1);
  text = text.substr(0, text.find('+'));
  const auto release = text.substr(0, text.find_first_not_of("0123456789."));
  Version version;
  for (const auto part : split(release, '.')) {
    const auto number = parse_number<std::uint64_t>(part);
    if (!number) return {};
    version.numbers.push_back(*number);
  }
  const auto rest = text.substr(release.size());
  if (rest.empty()) return version;
  if (!rest.starts_with('-') && rules == VersionRules::semver) return {};
  version.prerelease = split(rest.substr(rest.starts_with('-') ? 1 : 0), '.');
  if (!std::ranges::all_of(version.prerelease, is_version_identifier)) return {};
  return version;
}

std::optional<std::vector<VersionBound>> parse_version_range(std::string_view range, VersionRules rules) {
  std::vector<VersionBound> bounds;
  for (auto text : split(range, ',')) {
    text = trimmed(text);
    const auto relation = text.substr(0, text.find_first_not_of("<>=!~"));
    const bool known = relation.empty() || relation == "=" || relation == "!=" || relation == "<" ||
                       relation == "<=" || relation == ">" || relation == ">=" ||
                       (relation == "~>" && rules == VersionRules::loose);
    auto version = parse_version(trimmed(text.substr(relation.size())), rules);
    if (!known || !version) return {};
    bounds.push_back({relation, std::move(*version)});
  }
  return bounds;
}

std::strong_ordering compare_releases(const Version& a, const Version& b) {
  for (std::size_t i = 0; i < std::max(a.numbers.size(), b.numbers.size()); ++i) {
    if (a.number(i) != b.number(i)) return a.number(i) <=> b.number(i);
  }
  return std::strong_ordering::equal;
}

/// Numbers sort by value, and before words.
std::strong_ordering compare_identifiers(std::string_view a, std::string_view b) {
  const auto x = parse_number<std::uint64_t>(a);
  const auto y = parse_number<std::uint64_t>(b);
  if (x && y) return *x <=> *y;
  return x || y ? y.has_value() <=> x.has_value() : a <=> b;
}

std::strong_ordering compare_versions(const Version& a, const Version& b) {
  if (const auto order = compare_releases(a, b); std::is_neq(order)) return order;
  if (a.prerelease.empty() || b.prerelease.empty()) return a.prerelease.empty() <=> b.prerelease.empty();
  return std::lexicographical_compare_three_way(a.prerelease.begin(), a.prerelease.end(),
                                                b.prerelease.begin(), b.prerelease.end(),
                                                compare_identifiers);
}

/// `~> 2.1.3` lets only its last number grow.
bool is_compatible(const Version& version, const Version& bound) {
  for (std::size_t i = 0; i + 1 < bound.numbers.size(); ++i) {
    if (version.number(i) != bound.number(i)) return false;
  }
  return version.prerelease.empty() == bound.prerelease.empty() &&
         std::is_gteq(compare_versions(version, bound));
}

bool meets_bound(const Version& version, const VersionBound& bound, VersionRules rules) {
  const auto order = compare_versions(version, bound.version);
  if (bound.relation.empty() || bound.relation == "=") return std::is_eq(order);
  if (bound.relation == "!=") return std::is_neq(order);
  if (rules == VersionRules::loose && !version.prerelease.empty() &&
      (bound.version.prerelease.empty() || std::is_neq(compare_releases(version, bound.version)))) {
    return false;
  }
  if (bound.relation == "~>") return is_compatible(version, bound.version);
  if (std::is_eq(order)) return bound.relation.ends_with('=');
  return bound.relation.starts_with(std::is_lt(order) ? '<' : '>');
}

}  // namespace

bool is_version_range(std::string_view range, VersionRules rules) {
  return parse_version_range(range, rules).has_value();
}

bool is_in_range(std::string_view version, std::string_view range, VersionRules rules) {
  const auto parsed = parse_version(version, VersionRules::loose);
  const auto bounds = parse_version_range(range, rules);
  return parsed && bounds && std::ranges::all_of(*bounds, [&](const VersionBound& bound) {
           return meets_bound(*parsed, bound, rules);
         });
}

}  // namespace consul_sync::jobspec
