#include "config/fields/ranges.h"

#include <array>
#include <string_view>

namespace consul_sync::fields {
namespace {

using Part = Violation::Field;

constexpr std::array<std::pair<Part, std::string_view>, 10> part_names{{
    {Part::name, "name"},
    {Part::id, "id"},
    {Part::kind, "kind"},
    {Part::port, "port"},
    {Part::address, "address"},
    {Part::meta, "meta"},
    {Part::canary_meta, "canary_meta"},
    {Part::tagged_addresses, "tagged_addresses"},
    {Part::weights, "weights"},
    {Part::proxy, "proxy"},
}};

hcl::Range range_of_violation(const Violation& violation, const ServiceRanges& of_service) {
  const auto& ranges = violation.in_sidecar && of_service.sidecar ? *of_service.sidecar : of_service;
  if (violation.check && *violation.check < ranges.checks.size()) {
    const auto& check = ranges.checks[*violation.check];
    return violation.field == Part::id ? check.id : check.whole;
  }
  if (const auto key = ranges.keys.find({violation.field, violation.key}); key != ranges.keys.end())
    return key->second;
  return ranges.find(violation.field, violation.item.value_or(0));
}

}  // namespace

ServiceRanges ServiceRanges::of(const Fields& service) {
  ServiceRanges ranges{service.range()};
  for (const auto& [part, name] : part_names) {
    if (service.has(name)) ranges.add(part, service.range_of(name));
  }
  return ranges;
}

void ServiceRanges::add_keys(Field field, const std::vector<Pair>& pairs) {
  for (const auto& pair : pairs) keys[{field, pair.key.value}] = pair.key.range;
}

hcl::Range ServiceRanges::find(Field field, std::size_t item) const {
  for (const auto& [part, range] : parts) {
    if (part == field && item-- == 0) return range;
  }
  return whole;
}

void report_violations(const Workload& workload, std::span<const ServiceRanges* const> ranges,
                       hcl::Diagnostics& diagnostics) {
  const auto report = [&](const std::vector<Violation>& violations, const auto& make_diagnostic) {
    for (const auto& violation : violations) {
      if (const auto* of_service = ranges[violation.service])
        diagnostics.add(make_diagnostic(range_of_violation(violation, *of_service), violation.message, ""));
    }
  };
  report(validate(workload), hcl::error);
  report(warnings_of(workload), hcl::warning);
}

}  // namespace consul_sync::fields
