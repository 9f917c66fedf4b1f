#include "config/fields/places.h"

#include <array>
#include <string_view>

namespace consul_sync::fields {
namespace {

using Part = Violation::Field;

constexpr std::array<std::pair<Part, std::string_view>, 9> part_names{{
    {Part::name, "name"},
    {Part::id, "id"},
    {Part::port, "port"},
    {Part::address, "address"},
    {Part::meta, "meta"},
    {Part::canary_meta, "canary_meta"},
    {Part::tagged_addresses, "tagged_addresses"},
    {Part::weights, "weights"},
    {Part::proxy, "proxy"},
}};

hcl::Range place_of(const Violation& violation, const Places& of_service) {
  const auto& places = violation.in_sidecar && of_service.sidecar ? *of_service.sidecar : of_service;
  if (violation.check && *violation.check < places.checks.size()) {
    const auto& check = places.checks[*violation.check];
    return violation.field == Part::id ? check.id : check.whole;
  }
  if (const auto key = places.keys.find({violation.field, violation.key}); key != places.keys.end())
    return key->second;
  for (const auto& [part, range] : places.parts) {
    if (part == violation.field) return range;
  }
  return places.whole;
}

}  // namespace

Places Places::of(const Fields& service) {
  Places places{service.range()};
  for (const auto& [part, name] : part_names) {
    if (service.has(name)) places.parts.emplace_back(part, service.range_of(name));
  }
  return places;
}

void Places::add_keys(Violation::Field field, const std::vector<Pair>& pairs) {
  for (const auto& pair : pairs) keys[{field, pair.key.value}] = pair.key.range;
}

void report_violations(const Workload& workload, std::span<const Places* const> places,
                       hcl::Diagnostics& diagnostics) {
  for (const auto& violation : validate(workload)) {
    diagnostics.add(hcl::error(place_of(violation, *places[violation.service]), violation.message));
  }
}

}  // namespace consul_sync::fields
