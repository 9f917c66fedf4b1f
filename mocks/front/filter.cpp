#include "front/filter.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

namespace consul_sync::mocks {
namespace {

using Json = nlohmann::json;

struct Comparison {
  std::string field;
  std::string key;  // Within the field, or empty.
  std::string relation;
  std::string value;
  std::shared_ptr<RE2> pattern;

  bool operator()(const Json& item) const {
    auto selected = item.value(field, Json{});
    if (!key.empty()) selected = selected.is_object() ? selected.value(key, Json{}) : Json{};
    if (relation.ends_with("in")) return holds_value(selected) == (relation == "in");
    if (selected.is_null()) selected = "";
    const auto text = selected.is_string() ? selected.get<std::string>() : selected.dump();
    return pattern ? RE2::PartialMatch(text, *pattern) : (text == value) == (relation == "==");
  }

  [[nodiscard]] bool holds_value(const Json& selected) const {
    if (selected.is_string()) return selected.get<std::string>().find(value) != std::string::npos;
    if (selected.is_array()) return std::find(selected.begin(), selected.end(), value) != selected.end();
    return selected.contains(value);
  }
};

std::optional<Comparison> take_comparison(re2::StringPiece& rest) {
  static const std::string selector = R"re(\s*(\w+)(?:\.([\w-]+)|\["([^"]*)"\])?\s*)re";
  static const std::string value = R"re(\s*("[^"\\]*"|`[^`]*`|\w+)\s*)re";
  static const RE2 selector_first{selector + "(==|!=|matches)" + value};
  static const RE2 value_first{value + "(in|not in)" + selector};

  Comparison taken;
  std::string bracketed;
  if (!RE2::Consume(&rest, selector_first, &taken.field, &taken.key, &bracketed, &taken.relation,
                    &taken.value) &&
      !RE2::Consume(&rest, value_first, &taken.value, &taken.relation, &taken.field, &taken.key,
                    &bracketed)) {
    return {};
  }
  taken.key += bracketed;
  if (taken.value.starts_with('"') || taken.value.starts_with('`')) {
    taken.value = taken.value.substr(1, taken.value.size() - 2);
  }
  if (taken.relation == "matches") taken.pattern = std::make_shared<RE2>(taken.value, RE2::Quiet);
  if (taken.pattern && !taken.pattern->ok()) return {};
  return taken;
}

}  // namespace

Answer<Filter> parse_filter(const std::string& expression, const Json& specimen) {
  std::vector<Comparison> all;
  for (re2::StringPiece rest{expression}; !rest.empty();) {
    const bool joined = all.empty() || RE2::Consume(&rest, "and ");
    const auto comparison = take_comparison(rest);
    if (!joined || !comparison || !specimen.contains(comparison->field)) {
      return refuse(500,
                    "Failed to create boolean expression evaluator: the fake agent cannot read this filter");
    }
    all.push_back(*comparison);
  }
  return [all](const Json& item) {
    return std::ranges::all_of(all, [&](const auto& holds) { return holds(item); });
  };
}

}  // namespace consul_sync::mocks
