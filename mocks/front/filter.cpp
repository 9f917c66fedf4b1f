#include "front/filter.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "base/text.h"

namespace consul_sync::mocks {
namespace {

using Json = nlohmann::json;
using Predicate = std::function<bool(const Json&)>;

Predicate negated(Predicate holds) {
  return [inner = std::move(holds)](const Json& item) { return !inner(item); };
}

std::string text_of(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

Predicate containing(std::string wanted) {
  return [part = std::move(wanted)](const Json& value) {
    if (value.is_array()) return std::find(value.begin(), value.end(), part) != value.end();
    return value.is_object() ? value.contains(part) : text_of(value).find(part) != std::string::npos;
  };
}

/// Whether the test holds for the selected value. A selector that passes through a list selects from each
/// item.
bool holds_at(const Json& value, std::span<const std::string> selector, const Predicate& test) {
  if (selector.empty()) return test(value);
  if (value.is_array()) {
    return std::any_of(value.begin(), value.end(),
                       [&](const Json& item) { return holds_at(item, selector, test); });
  }
  static const Json absent;
  const auto field = value.find(selector.front());
  return holds_at(field != value.end() ? *field : absent, selector.subspan(1), test);
}

/// Reads an expression by recursive descent. It throws `std::invalid_argument` at a mistake.
class FilterParser {
 public:
  FilterParser(const std::string& expression, const Json& specimen)
      : rest_(expression), specimen_(specimen) {}

  Predicate whole() {
    auto holds = either();
    expect(take("$"));
    return holds;
  }

 private:
  static constexpr int deepest_nesting = 100;
  static constexpr auto value_pattern = R"re(("(?:[^"\\]|\\.)*"|`[^`]*`|-?[\w.]+))re";

  Predicate either() {
    std::vector<Predicate> terms{both()};
    while (take(R"(or\b)")) terms.push_back(both());
    return [terms](const Json& item) {
      return std::ranges::any_of(terms, [&](auto& term) { return term(item); });
    };
  }

  Predicate both() {
    std::vector<Predicate> terms{operand()};
    while (take(R"(and\b)")) terms.push_back(operand());
    return [terms](const Json& item) {
      return std::ranges::all_of(terms, [&](auto& term) { return term(item); });
    };
  }

  Predicate operand() {
    expect(++depth_ <= deepest_nesting);
    Predicate holds;
    if (take(R"(not\b)")) {
      holds = negated(operand());
    } else if (take(R"(\()")) {
      holds = either();
      expect(take(R"(\))"));
    } else {
      holds = comparison();
    }
    --depth_;
    return holds;
  }

  Predicate comparison() {
    std::string word;
    std::string negation;
    if (take(std::string{value_pattern} + R"(\s+(not\s+)?in\s)", &word, &negation))
      return selecting(selector(), containing(unquoted(word)), !negation.empty());

    auto selected = selector();
    if (take(R"(is\s+(not\s+)?empty\b)", &negation)) {
      const auto is_empty = [](const Json& field) { return field.empty() || text_of(field).empty(); };
      return selecting(std::move(selected), is_empty, !negation.empty());
    }
    if (take(R"((not\s+)?contains\b)", &negation))
      return selecting(std::move(selected), containing(value()), !negation.empty());
    if (take(R"((not\s+)?matches\b)", &negation)) {
      const auto pattern = std::make_shared<RE2>(value(), RE2::Quiet);
      expect(pattern->ok());
      const auto matches = [pattern](const Json& field) {
        return RE2::PartialMatch(text_of(field), *pattern);
      };
      return selecting(std::move(selected), matches, !negation.empty());
    }
    expect(take("(?:=|(!))=", &negation));
    const auto equals = [wanted = value()](const Json& field) { return text_of(field) == wanted; };
    return selecting(std::move(selected), equals, !negation.empty());
  }

  static Predicate selecting(std::vector<std::string> selector, Predicate test, bool negate) {
    return [path = std::move(selector), holds = negate ? negated(std::move(test)) : std::move(test)](
               const Json& item) { return holds_at(item, path, holds); };
  }

  std::vector<std::string> selector() {
    std::string word;
    expect(take(R"((\w+))", &word));
    if (!specimen_.contains(word))
      throw std::invalid_argument{"Selector " + in_quotes(word) + " is not valid"};
    std::vector<std::string> path{word};
    while (take(R"(\.([\w-]+))", &word) || take(R"(\[\s*)" + std::string{value_pattern} + R"(\s*\])", &word))
      path.push_back(unquoted(word));
    return path;
  }

  std::string value() {
    std::string word;
    expect(take(value_pattern, &word));
    return unquoted(word);
  }

  [[nodiscard]] std::string unquoted(const std::string& word) const {
    if (word.starts_with('`')) return word.substr(1, word.size() - 2);
    if (!word.starts_with('"')) return word;
    const auto text = Json::parse(word, nullptr, false);
    expect(text.is_string());
    return text;
  }

  template <class... Groups>
  bool take(const std::string& pattern, Groups... groups) {
    return RE2::Consume(&rest_, RE2{R"(\s*)" + pattern}, groups...);
  }

  void expect(bool is_right) const {
    if (!is_right)
      throw std::invalid_argument{"the filter has a mistake before " + in_quotes(std::string{rest_})};
  }

  re2::StringPiece rest_;
  const Json& specimen_;
  int depth_{};
};

}  // namespace

Answer<Json> filtered(Json items, const std::string& expression, const Json& specimen) {
  if (expression.empty()) return Answer<Json>{tl::in_place, std::move(items)};
  try {
    std::erase_if(items.get_ref<Json::array_t&>(), negated(FilterParser{expression, specimen}.whole()));
  } catch (const std::invalid_argument& mistake) {
    return refuse(500, std::string{"Failed to create boolean expression evaluator: "} + mistake.what());
  }
  return Answer<Json>{tl::in_place, std::move(items)};
}

}  // namespace consul_sync::mocks
