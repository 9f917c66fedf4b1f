#include "jobspec/constraint.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <set>
#include <string_view>

#include <fmt/format.h>
#include <re2/re2.h>

#include "jobspec/scanning.h"
#include "jobspec/versions.h"
#include "model/text.h"

namespace consul_sync::jobspec {
namespace {

using fields::Fields;

/// One side of a constraint, on a node. Unset where the node lacks the fact.
using Side = std::optional<std::string_view>;

const fields::Layout constraint_layout{
    .values = {"attribute", "operator", "value", "distinct_hosts", "distinct_property", "regexp", "version",
               "semver", "set_contains", "set_contains_all", "set_contains_any"},
    .spellings = {{"attribute", "LTarget"},
                  {"value", "RTarget"},
                  {"operator", "Operand"},
                  {"operator", "Operator"}},
};

const fields::Names relations{"=",
                              "==",
                              "is",
                              "!=",
                              "not",
                              "is not",
                              "<",
                              "<=",
                              ">",
                              ">=",
                              "regexp",
                              "version",
                              "semver",
                              "set_contains",
                              "set_contains_all",
                              "set_contains_any",
                              "is_set",
                              "is_not_set",
                              "distinct_hosts",
                              "distinct_property"};

/// The name inside `${...}`, or "" for a literal.
std::string_view fact_named_by(std::string_view side) {
  return side.starts_with("${") && side.ends_with('}') ? side.substr(2, side.size() - 3) : "";
}

Side on_node(std::string_view side, const Node& node) {
  if (!side.starts_with("${")) return side;
  const auto* fact = node.find(fact_named_by(side));
  return fact != nullptr ? Side{fact->value} : std::nullopt;
}

VersionRules rules_of(std::string_view relation) {
  return relation == "semver" ? VersionRules::semver : VersionRules::loose;
}

std::partial_ordering compare_sides(std::string_view a, std::string_view b) {
  if (const auto x = parse_number<std::int64_t>(a), y = parse_number<std::int64_t>(b); x && y)
    return *x <=> *y;
  if (const auto x = parse_number<double>(a), y = parse_number<double>(b); x && y) return *x <=> *y;
  return a <=> b;
}

bool set_holds(std::string_view relation, std::string_view has, std::string_view wanted) {
  std::set<std::string_view> members;
  for (const auto member : split(has, ',')) members.insert(trimmed(member));
  const auto is_member = [&](std::string_view item) { return members.contains(trimmed(item)); };
  const auto items = split(wanted, ',');
  return relation == "set_contains_any" ? std::ranges::any_of(items, is_member)
                                        : std::ranges::all_of(items, is_member);
}

bool holds(std::string_view relation, Side left, Side right) {
  if (relation == "distinct_hosts") return true;
  if (relation == "is_set" || relation == "distinct_property") return left.has_value();
  if (relation == "is_not_set") return !left;
  if (relation == "!=" || relation.ends_with("not")) return left.value_or("") != right.value_or("");
  if (!left || !right) return false;
  if (relation.starts_with('=') || relation == "is") return left == right;
  if (relation == "regexp") return RE2::PartialMatch(*left, RE2{std::string{*right}, RE2::Quiet});
  if (relation == "version" || relation == "semver") return is_in_range(*left, *right, rules_of(relation));
  if (relation.starts_with("set_contains")) return set_holds(relation, *left, *right);
  const auto order = compare_sides(*left, *right);
  return (relation.ends_with('=') && std::is_eq(order)) ||
         (relation.starts_with('<') ? std::is_lt(order) : std::is_gt(order));
}

/// What is wrong with a constraint, or "".
std::string fault_of_constraint(const Constraint& constraint) {
  const auto& [attribute, relation, value, range] = constraint;
  if (attribute.empty() && relation != "distinct_hosts") return "a constraint needs an attribute";
  if (value.starts_with("${")) return {};
  if (relation == "regexp") {
    const RE2 pattern{value, RE2::Quiet};
    if (!pattern.ok())
      return fmt::format("{} is not a regular expression: {}", in_quotes(value), pattern.error());
  }
  if ((relation == "version" || relation == "semver") && !is_version_range(value, rules_of(relation))) {
    return fmt::format(R"({} is not a {} range such as ">= 1.2, < 2")", in_quotes(value), relation);
  }
  return {};
}

Constraint read_constraint(const Fields& block) {
  Constraint constraint{block.text("attribute").value,
                        std::string{relations[block.one_of("operator", relations).value_or(0)]},
                        block.text("value").value, block.range()};
  for (const auto* shorthand :
       {"regexp", "version", "semver", "set_contains", "set_contains_all", "set_contains_any"}) {
    if (!block.has(shorthand)) continue;
    constraint.relation = shorthand;
    constraint.value = block.text(shorthand).value;
  }
  if (block.has("distinct_hosts")) constraint.relation = "distinct_hosts";
  if (block.has("distinct_property")) {
    constraint.relation = "distinct_property";
    constraint.attribute = block.text("distinct_property").value;
  }
  return constraint;
}

}  // namespace

std::vector<Constraint> read_constraints(const Fields& parent) {
  std::vector<Constraint> constraints;
  for (const auto& block : parent.blocks("constraint", constraint_layout)) {
    constraints.push_back(read_constraint(block));
    if (auto fault = fault_of_constraint(constraints.back()); !fault.empty()) {
      block.error(block.range(), std::move(fault));
    }
  }
  return constraints;
}

std::optional<Mismatch> first_mismatch(const std::vector<Constraint>& constraints, const Node& node) {
  for (const auto& [attribute, relation, value, range] : constraints) {
    const auto left = on_node(attribute, node);
    const auto right = on_node(value, node);
    if (holds(relation, left, right)) continue;
    const bool right_decides = fact_named_by(attribute).empty() || (left && !right);
    return Mismatch{std::string{trimmed(fmt::format("{} {} {}", attribute, relation, value))},
                    std::string{fact_named_by(right_decides ? value : attribute)},
                    std::optional<std::string>{right_decides ? right : left}, range};
  }
  return {};
}

}  // namespace consul_sync::jobspec
