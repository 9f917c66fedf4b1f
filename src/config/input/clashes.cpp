#include "config/input/clashes.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "config/input/templates.h"
#include "model/ids.h"

namespace consul_sync::input {

void Clashes::add(const Service& service, const fields::ServiceRanges& ranges, const Origin& origin,
                  hcl::Diagnostics& diagnostics) {
  using Field = Violation::Field;
  const Use name{service.name, ranges.find(Field::name)};
  const auto id_range = ranges.find(Field::id) == ranges.whole ? name.range : ranges.find(Field::id);
  // If the ID is taken, then the sidecar's and the checks' default IDs are taken too. That is one mistake.
  if (!claim("service", {service.id.str(), id_range}, origin, diagnostics)) return;
  const auto add_checks = [&](const Service& part, const fields::ServiceRanges& of_part) {
    for (std::size_t i = 0; i < std::min(part.checks.size(), of_part.checks.size()); ++i)
      add(part.checks[i], of_part.checks[i], origin, diagnostics);
  };
  add_checks(service, ranges);
  if (service.sidecar && !service.id.empty() &&
      claim("service", {sidecar_id(service.id).str(), ranges.find(Field::sidecar)}, origin, diagnostics)) {
    add_checks(*service.sidecar, *ranges.sidecar);
  }

  const auto& first = names_.emplace(lowercase(service.name), name).first->second;
  if (first.spelling == service.name) return;
  diagnostics.add(hcl::warning(
      name.range,
      fmt::format("the name {} differs only in case from {}, so Consul treats them as one service",
                  in_quotes(service.name), in_quotes(first.spelling)),
      "the other is at " + hcl::to_string(first.range)));
}

void Clashes::add(const Check& check, const fields::CheckRanges& ranges, const Origin& origin,
                  hcl::Diagnostics& diagnostics) {
  claim("check", {check.id.str(), ranges.id}, origin, diagnostics);
}

bool Clashes::claim(std::string_view kind, const Use& id, const Origin& origin,
                    hcl::Diagnostics& diagnostics) {
  if (id.spelling.empty()) return true;  // It will be hashed, together with the file's name.
  const Use use{id.spelling, id.range, origin.configures_agent};
  const auto [entry, is_new] =
      ids_.emplace(std::tuple{origin.directory.string(), kind, lowercase(id.spelling)}, use);
  auto& first = entry->second;
  if (first.range.source != id.range.source) {
    const bool may_be_alternatives =
        first.configures_agent || use.configures_agent || has_placeholder(id.spelling);
    const auto diagnostic = may_be_alternatives ? hcl::warning : hcl::error;
    diagnostics.add(
        diagnostic(id.range,
                   fmt::format("the {} ID {} is used twice{}", kind, in_quotes(id.spelling),
                               first.spelling == id.spelling ? "" : ", since the catalog ignores case"),
                   "the first is at " + hcl::to_string(first.range)));
    // A later plain definition must be compared with this one.
    if (first.configures_agent && !use.configures_agent) first = use;
  }
  return is_new;
}

}  // namespace consul_sync::input
