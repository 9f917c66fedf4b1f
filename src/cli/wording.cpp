#include "cli/wording.h"

#include <array>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/duration.h"
#include "base/overloaded.h"
#include "base/redaction.h"
#include "model/words.h"

namespace consul_sync::cli {
namespace {

std::string check_summary(const Check& check) {
  const auto target =
      std::visit(Overloaded{[](const HttpProbe& probe) { return " " + redacted(probe.url); },
                            [](const TtlProbe& probe) { return " " + format_duration(probe.ttl); },
                            [](const auto& probe) {
                              if constexpr (requires { probe.target; }) return " " + probe.target;
                              return std::string{};
                            }},
                 check.probe);
  return fmt::format("{} ({}{})", check.name.empty() ? check.id.str() : check.name, type_of(check.probe),
                     target);
}

std::vector<FieldChange> fields_of(const Service& service) {
  using Kind = FieldChange::Kind;
  auto fields = declared_fields(service);
  if (service.sidecar) fields.push_back({"sidecar", {}, service.sidecar->id.str(), Kind::missing_sidecar});
  auto checks = transformed(service.checks, check_summary);
  if (!checks.empty()) fields.push_back({"checks", {}, std::move(checks), Kind::checks});
  return fields;
}

}  // namespace

const Wording& wording_of(const Action& action) {
  // In the order of the variant's alternatives.
  static constexpr std::array<Wording, std::variant_size_v<Action>> wordings{{
      {"+", Colour::green, "register", "registered"},
      {"~", Colour::yellow, "update", "updated"},
      {"-", Colour::red, "remove", "removed"},
      {"-", Colour::red, "evict", "removed"},
      {"!", Colour::red, "conflict", "in conflict"},
      {"~", Colour::yellow, "stop", "stopped"},
  }};
  return wordings.at(action.index());
}

std::vector<FieldChange> changes_of(const Action& action) {
  if (const auto* update = std::get_if<Update>(&action)) {
    auto changes = update->changes;
    changes.insert(changes.end(), update->check_edits.begin(), update->check_edits.end());
    return changes;
  }
  if (const auto* registration = std::get_if<Register>(&action)) return fields_of(registration->service);
  return {};
}

void Tally::count(const Action& action) {
  std::visit(Overloaded{[&](const Register&) { ++added; }, [&](const Update&) { ++changed; },
                        [&](const Remove&) { ++removed; },
                        [&](const Evict& eviction) { ++(eviction.under_way ? evicting : removed); },
                        [&](const Conflict&) { ++conflicts; }, [&](const Stop&) { ++changed; }},
             action);
}

std::string and_also(std::size_t count, std::string_view what) {
  return count == 0 ? "" : fmt::format(", {} {}", count, what);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace consul_sync::cli
