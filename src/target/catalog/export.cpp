#include "target/catalog/export.h"

#include <utility>

#include <fmt/format.h>

#include "base/scanning.h"
#include "base/text.h"
#include "model/describe.h"
#include "model/external.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/validate.h"
#include "target/catalog/known_entries.h"

namespace consul_sync::catalog {
namespace {

Meta without_marks(Meta meta) {
  std::erase_if(meta, [](const auto& pair) { return marks::is_mark(pair.first); });
  return meta;
}

Check without_marks(Check check) {
  if (is_hashed(check.id)) check.id = {};
  if (check.notes.ends_with(marks::check_note)) {
    check.notes.resize(check.notes.size() - marks::check_note.size());
    check.notes = std::string{trimmed(check.notes)};
  }
  return check;
}

/// Returns why the service cannot be declared, or "".
std::string add_checks_to(Service& service, const KnownEntries& known, std::vector<std::string>& warnings) {
  const auto id = external::qualified(service.node->name, service.id);
  for (const auto* entry : known.checks_of(id)) {
    const auto& state = entry->state;
    if (state.id == maintenance_check_id(service.id)) continue;
    if (auto check = consul::defined_check(*entry)) {
      service.checks.push_back(without_marks(std::move(*check)));
    } else if (marks::is_marked(state) || is_default_check_id(state.id, service.id)) {
      return fmt::format("its check {} has no HTTP, TCP or gRPC definition, and would be removed",
                         describe(state));
    } else {
      warnings.push_back(fmt::format(
          "the check {} of {} is left out, because it has no HTTP, TCP or gRPC definition; it will "
          "stay as it is",
          describe(state), in_quotes(id.str())));
    }
  }
  Workload alone{"export", {service}};
  external::qualify_ids(alone.services.front());
  const auto violations = validate(alone);
  return violations.empty() ? "" : violations.front().message;
}

}  // namespace

Export export_of(const consul::CatalogListing& listing) {
  Export found;
  KnownEntries known;
  known.replace(listing);
  for (const auto& entry : listing.entries.services) {
    auto service = entry.service;
    service.meta = without_marks(service.meta);
    service.node = known.node(entry.node)->node;
    service.node->meta = without_marks(service.node->meta);
    const auto id = in_quotes(external::qualified(entry.node, service.id).str());
    if (const auto fault = add_checks_to(service, known, found.warnings); !fault.empty()) {
      found.warnings.push_back(fmt::format("{} is left out: {}", id, fault));
      continue;
    }
    if (const auto owner = marks::owner_of(entry.service)) {
      found.warnings.push_back(
          fmt::format("{} already has the owner {}, whose files may hold settings that the catalog does not",
                      id, in_quotes(owner->str())));
    }
    found.services.push_back(std::move(service));
  }
  for (const auto& entry : listing.entries.checks) {
    if (!entry.state.service.empty()) continue;
    found.warnings.push_back(fmt::format(
        "the check {} of the node {} is left out, because consul-sync probes only services' checks; "
        "it will stay as it is",
        describe(entry.state), in_quotes(entry.state.node.str())));
  }
  if (listing.filtered_by_acls) found.warnings.emplace_back("ACLs hide some entries from this token");
  return found;
}

}  // namespace consul_sync::catalog
