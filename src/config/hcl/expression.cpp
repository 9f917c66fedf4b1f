#include "config/hcl/expression.h"

#include <algorithm>

#include <fmt/format.h>

#include "config/hcl/evaluator.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

template <class T, class Work>
Outcome<T> outcome_of(const Expression& expression, Work work) {
  T result{};
  auto problem = Evaluator::run(expression.scope(), expression.range(),
                                [&](Evaluator& evaluator) { result = work(evaluator); });
  if (problem) return tl::unexpected{std::move(*problem)};
  return result;
}

// Evaluates `node`, and charges for the copy that the caller will make. In a `dynamic` block, the caller
// makes one for each iteration.
Value evaluate_for_caller(Evaluator& evaluator, const syntax::Node& node) {
  auto value = evaluator.evaluate(node);
  evaluator.budget().walk(value);
  evaluator.budget().allocate(value.extent().values * sizeof(std::string) + value.extent().text_bytes);
  return value;
}

std::optional<std::string_view> literal_key(const syntax::Node& key) {
  if (const auto* text = key.as<syntax::Text>()) return text->content;
  return syntax::json_string(key);
}

void locate(std::vector<Entry>& entries, const syntax::Object& written) {
  for (const auto& [key, value] : written.pairs) {
    const auto name = literal_key(key);
    if (!name) continue;
    const auto entry = std::ranges::lower_bound(entries, *name, std::less<>{}, &Entry::key);
    if (entry == entries.end() || entry->key != *name) continue;
    entry->key_range = key.range;
    entry->range = value.range;
  }
}

}  // namespace

Range Expression::range() const { return node_->range; }

Outcome<Value> Expression::evaluate(const Type& type) const {
  return outcome_of<Value>(*this, [&](Evaluator& evaluator) {
    return evaluator.convert_at(range(), evaluate_for_caller(evaluator, *node_), type);
  });
}

Outcome<std::vector<Item>> Expression::items(const Type& element) const {
  return outcome_of<std::vector<Item>>(*this, [&](Evaluator& evaluator) {
    std::vector<Item> found;
    const auto list = evaluate_for_caller(evaluator, *node_);
    if (list.is_null()) return found;
    if (!is_sequence(list.kind())) {
      raise(range(), fmt::format("expected a list, found {}", describe(list)),
            is_primitive(list.kind()) ? "put it in [ ]" : "");
    }
    const auto* written = node_->as<syntax::Tuple>();
    found.reserve(list.items().size());
    for (const auto& item : list.items()) {
      const auto place = written != nullptr ? written->items[found.size()].range : range();
      found.push_back({evaluator.convert_at(place, item, element), place});
    }
    return found;
  });
}

Outcome<std::vector<Entry>> Expression::entries() const {
  return outcome_of<std::vector<Entry>>(*this, [&](Evaluator& evaluator) {
    std::vector<Entry> found;
    const auto map = evaluate_for_caller(evaluator, *node_);
    if (map.is_null()) return found;
    if (!is_mapping(map.kind())) raise(range(), fmt::format("expected a map, found {}", describe(map)));
    found.reserve(map.keys().size());
    for (const auto& key : map.keys()) found.push_back({key, map.items()[found.size()], range(), range()});
    if (const auto* written = node_->as<syntax::Object>()) locate(found, *written);
    return found;
  });
}

std::optional<std::string_view> Expression::as_literal() const {
  if (const auto* text = node_->as<syntax::Text>()) return text->content;
  if (const auto* text = node_->as<syntax::JsonText>()) return text->content;
  return std::nullopt;
}

std::optional<Expression> Expression::written_item(std::size_t index) const {
  const auto* list = node_->as<syntax::Tuple>();
  if (list == nullptr || index >= list->items.size()) return std::nullopt;
  return Expression{list->items[index], scope_};
}

Outcome<Type> Expression::as_type() const {
  return outcome_of<Type>(*this, [&](Evaluator& evaluator) { return read_type(*node_, evaluator.budget()); });
}

std::optional<std::string_view> Expression::as_keyword() const {
  if (const auto* reference = node_->as<syntax::Reference>()) return reference->name;
  const auto word = syntax::json_string(*node_);
  return word && !word->empty() && unicode::identifier_length(*word) == word->size() ? word : std::nullopt;
}

}  // namespace consul_sync::hcl
