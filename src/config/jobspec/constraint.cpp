#include "config/jobspec/constraint.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <initializer_list>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.h"
#include "config/jobspec/scanning.h"
#include "config/jobspec/versions.h"

namespace consul_sync::jobspec {
namespace {

using fields::Fields;

/// The value of one side of a constraint on a node. Unset if the node lacks the fact.
using Side = std::optional<std::string_view>;

const fields::Layout constraint_layout{
    .values = {"attribute", "operator", "value", "distinct_hosts", "distinct_property", "regexp", "version",
               "semver", "set_contains", "set_contains_all", "set_contains_any"},
    .spellings = {{"attribute", "LTarget"},
                  {"value", "RTarget"},
                  {"operator", "Operand"},
                  {"operator", "Operator"}},
};

using Spelling = std::pair<std::string_view, Relation>;

const std::initializer_list<Spelling> relations{
    {"=", Relation::equal},
    {"==", Relation::equal},
    {"is", Relation::equal},
    {"!=", Relation::not_equal},
    {"not", Relation::not_equal},
    {"is not", Relation::not_equal},
    {"<", Relation::less},
    {"<=", Relation::less_or_equal},
    {">", Relation::greater},
    {">=", Relation::greater_or_equal},
    {"regexp", Relation::regexp},
    {"version", Relation::version},
    {"semver", Relation::semver},
    {"set_contains", Relation::contains_all},
    {"set_contains_all", Relation::contains_all},
    {"set_contains_any", Relation::contains_any},
    {"is_set", Relation::is_set},
    {"is_not_set", Relation::is_not_set},
    {"distinct_hosts", Relation::distinct_hosts},
    {"distinct_property", Relation::distinct_property},
};

/// Returns the name inside `${...}`, or "" for a literal.
std::string_view fact_named_by(std::string_view side) {
  return side.starts_with("${") && side.ends_with('}') ? side.substr(2, side.size() - 3) : "";
}

Side on_node(std::string_view side, const Node& node) {
  if (!side.starts_with("${")) return side;
  const auto* fact = node.find(fact_named_by(side));
  // No attribute of a Nomad node is empty, so an empty one says that the node lacks it.
  if (fact == nullptr || (fact->value.empty() && side.starts_with("${attr."))) return {};
  return fact->value;
}

/// Whether the fact says where the node is, and only Nomad's default has said so.
bool is_assumed_location(std::string_view name, const Node& node) {
  return (name == "node.datacenter" || name == "node.region") && !node.has_all_facts && !node.configured &&
         node.find(name)->from == Fact::From::nomad_default;
}

VersionRules rules_of(Relation relation) {
  return relation == Relation::semver ? VersionRules::semver : VersionRules::loose;
}

std::partial_ordering compare_sides(std::string_view a, std::string_view b) {
  if (const auto x = parse_number<std::int64_t>(a), y = parse_number<std::int64_t>(b); x && y)
    return *x <=> *y;
  if (const auto x = parse_number<double>(a), y = parse_number<double>(b); x && y) return *x <=> *y;
  return a <=> b;
}

bool set_holds(Relation relation, std::string_view has, std::string_view wanted) {
  std::set<std::string_view> members;
  for (const auto member : split(has, ',')) members.insert(trimmed(member));
  const auto is_member = [&](std::string_view item) { return members.contains(trimmed(item)); };
  const auto items = split(wanted, ',');
  return relation == Relation::contains_any ? std::ranges::any_of(items, is_member)
                                            : std::ranges::all_of(items, is_member);
}

bool holds(Relation relation, Side left, Side right) {
  using enum Relation;
  const bool both = left && right;
  const auto order = both ? compare_sides(*left, *right) : std::partial_ordering::unordered;
  switch (relation) {
    case equal:
      return both && left == right;
    case not_equal:
      return left.value_or("") != right.value_or("");
    case less:
      return std::is_lt(order);
    case less_or_equal:
      return std::is_lteq(order);
    case greater:
      return std::is_gt(order);
    case greater_or_equal:
      return std::is_gteq(order);
    case regexp:
      return both && RE2::PartialMatch(*left, RE2{std::string{*right}, RE2::Quiet});
    case version:
    case semver:
      return both && is_in_range(*left, *right, rules_of(relation));
    case contains_all:
    case contains_any:
      return both && set_holds(relation, *left, *right);
    case is_set:
    case distinct_property:
      return left.has_value();
    case is_not_set:
      return !left;
    case distinct_hosts:
      break;
  }
  return true;
}

/// Says what is wrong with a constraint, or returns "".
std::string fault_of_constraint(const Constraint& constraint) {
  const auto& [attribute, relation, spelling, value, range] = constraint;
  if (attribute.empty() && relation != Relation::distinct_hosts) return "a constraint needs an attribute";
  if (value.starts_with("${")) return {};
  if (relation == Relation::regexp) {
    const RE2 pattern{value, RE2::Quiet};
    if (!pattern.ok())
      return fmt::format("{} is not a regular expression: {}", in_quotes(value), pattern.error());
  }
  if ((relation == Relation::version || relation == Relation::semver) &&
      !is_version_range(value, rules_of(relation))) {
    return fmt::format(R"({} is not a {} range such as ">= 1.2, < 2")", in_quotes(value), spelling);
  }
  return {};
}

Constraint read_constraint(const Fields& block) {
  Constraint constraint{block.text("attribute").value, Relation::equal, "=", block.text("value").value,
                        block.range()};
  if (const auto relation = block.one_of("operator", relations)) {
    constraint.relation = *relation;
    constraint.spelling = block.text("operator").value;
  }
  // Some operators may also be written as keys: `version = ">= 1.2"`.
  for (const auto& [key, relation] : relations) {
    if (!block.has(key)) continue;
    constraint.relation = relation;
    constraint.spelling = key;
    if (relation == Relation::distinct_property) {
      constraint.attribute = block.text(key).value;
    } else if (relation != Relation::distinct_hosts) {
      constraint.value = block.text(key).value;
    }
  }
  return constraint;
}

}  // namespace

std::vector<Constraint> read_constraints(const Fields& parent) {
  std::vector<Constraint> constraints;
  parent.for_each_block("constraint", constraint_layout, [&](const Fields& block) {
    constraints.push_back(read_constraint(block));
    if (block.error_count() > 0) return;
    if (auto fault = fault_of_constraint(constraints.back()); !fault.empty())
      block.error(block.range(), std::move(fault));
  });
  return constraints;
}

std::optional<Mismatch> mismatch_of(const Constraint& constraint, const Node& node) {
  const auto& [attribute, relation, spelling, value, range] = constraint;
  const auto left = on_node(attribute, node);
  const auto right = on_node(value, node);
  const bool right_decides = fact_named_by(attribute).empty() || (left && !right);
  const auto fact = fact_named_by(right_decides ? value : attribute);
  const bool rules_out = !holds(relation, left, right);
  if (!rules_out && (relation == Relation::distinct_hosts || !node.is_undetected(fact))) return {};
  return Mismatch{std::string{trimmed(fmt::format("{} {} {}", attribute, spelling, value))},
                  std::string{fact},
                  std::optional<std::string>{right_decides ? right : left},
                  range,
                  node.is_undetected(fact) || is_assumed_location(fact, node),
                  rules_out};
}

}  // namespace consul_sync::jobspec
