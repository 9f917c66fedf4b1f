#include "config/hcl/value.h"

#include <algorithm>
#include <compare>
#include <numeric>

#include "base/collections.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

// Printing a number that is not a machine word costs as much as visiting this many values.
constexpr std::size_t big_number_weight = 150;

std::weak_ordering compare_primitives(const Value& left, const Value& right) {
  if (left.is_null() || right.is_null()) return left.is_null() <=> right.is_null();
  if (left.kind() == Kind::string) return left.as_string() <=> right.as_string();
  if (left.kind() == Kind::number) return left.as_number() <=> right.as_number();
  return left.as_bool() <=> right.as_bool();
}

// Equal items keep their order.
template <class Compare>
std::vector<std::size_t> sorted_indexes(std::size_t count, Compare compare) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t left, std::size_t right) {
    const auto relation = compare(left, right);
    return std::is_eq(relation) ? left < right : std::is_lt(relation);
  });
  return order;
}

}  // namespace

struct Value::Collection {
  Kind kind;
  Type element;
  std::vector<std::string> keys;
  Items items;
  Extent extent;
  Secrecy secrecy_of_items;
};

Value Value::null(Type type) { return Value{Data{std::move(type)}}; }
Value Value::boolean(bool truth) { return Value{Data{truth}}; }
Value Value::number(Number amount) { return Value{Data{std::move(amount)}}; }

Value Value::string(std::string text) {
  return Value{Data{std::make_shared<const std::string>(unicode::normalise(std::move(text)))}};
}

Value Value::tuple(Items items) { return collect(Kind::tuple, {}, {}, std::move(items)); }
Value Value::object(Entries entries) { return collect(Kind::object, {}, std::move(entries)); }
Value Value::list(Type element, Items items) {
  return collect(Kind::list, std::move(element), {}, std::move(items));
}
Value Value::map(Type element, Entries entries) {
  return collect(Kind::map, std::move(element), std::move(entries));
}

Value Value::set(Type element, Items items) {
  Items distinct;
  for (const auto index : distinct_in_order(items)) distinct.push_back(std::move(items[index]));
  return collect(Kind::set, std::move(element), {}, std::move(distinct));
}

Value Value::collect(Kind kind, Type element, std::vector<std::string> keys, Items items) {
  Extent extent{.values = items.empty() ? element.size() : 1, .depth = element.depth() + 1};
  for (const auto& key : keys) extent.text_bytes += key.size();
  auto of_items = Secrecy::none;
  for (const auto& item : items) {
    of_items = std::max(of_items, item.secrecy());
    const auto inner = item.extent();
    extent.values += inner.values;
    extent.text_bytes += inner.text_bytes;
    extent.depth = std::max(extent.depth, inner.depth + 1);
  }
  return Value{Data{std::make_shared<const Collection>(
      Collection{kind, std::move(element), std::move(keys), std::move(items), extent, of_items})}};
}

Value Value::collect(Kind kind, Type element, Entries entries) {
  const auto order = sorted_indexes(entries.size(), [&](std::size_t left, std::size_t right) {
    return entries[left].first <=> entries[right].first;
  });
  std::vector<std::string> keys;
  Items items;
  keys.reserve(entries.size());
  items.reserve(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    auto& [key, item] = entries[order[i]];
    if (i + 1 < entries.size() && entries[order[i + 1]].first == key) continue;
    keys.push_back(std::move(key));
    items.push_back(std::move(item));
  }
  return collect(kind, std::move(element), std::move(keys), std::move(items));
}

Kind Value::kind() const {
  if (std::holds_alternative<Text>(data_)) return Kind::string;
  if (std::holds_alternative<Number>(data_)) return Kind::number;
  if (std::holds_alternative<bool>(data_)) return Kind::boolean;
  return is_null() ? std::get<Type>(data_).kind() : std::get<Shared>(data_)->kind;
}

Type Value::type() const {
  if (is_null()) return std::get<Type>(data_);
  switch (kind()) {
    case Kind::boolean:
      return Type::boolean();
    case Kind::number:
      return Type::number();
    case Kind::string:
      return Type::string();
    case Kind::tuple:
      return Type::tuple(types_of(items()));
    case Kind::object:
      return Type::object({keys().begin(), keys().end()}, types_of(items()));
    default:
      return Type::collection(kind(), element_type());
  }
}

const Type& Value::element_type() const { return std::get<Shared>(data_)->element; }
std::span<const Value> Value::items() const { return std::get<Shared>(data_)->items; }
std::span<const std::string> Value::keys() const { return std::get<Shared>(data_)->keys; }

const Value* Value::find(std::string_view key) const {
  const auto all = keys();
  const auto found = std::lower_bound(all.begin(), all.end(), key);
  return found != all.end() && *found == key ? &items()[found - all.begin()] : nullptr;
}

Value::Extent Value::extent() const {
  if (const auto* text = std::get_if<Text>(&data_)) return {.text_bytes = (*text)->size()};
  if (const auto* collection = std::get_if<Shared>(&data_)) return (*collection)->extent;
  if (const auto* absent = std::get_if<Type>(&data_))
    return {.values = absent->size(), .depth = absent->depth()};
  const auto* amount = std::get_if<Number>(&data_);
  return {.values = amount != nullptr && !amount->is_small() ? big_number_weight : 1};
}

Value Value::marked(Secrecy level) const {
  auto copy = *this;
  if (level <= secrecy_) return copy;
  if (const auto* shared = std::get_if<Shared>(&data_)) {
    auto collection = **shared;
    for (auto& item : collection.items) item = item.marked(level);
    copy.data_ = std::make_shared<const Collection>(std::move(collection));
  }
  copy.secrecy_ = level;
  return copy;
}

Secrecy Value::secrecy() const {
  const auto* collection = std::get_if<Shared>(&data_);
  return collection != nullptr ? std::max(secrecy_, (*collection)->secrecy_of_items) : secrecy_;
}

bool Value::operator==(const Value& other) const {
  if (is_null() || other.is_null()) return is_null() && other.is_null();
  if (kind() != other.kind()) return false;
  if (kind() == Kind::number) return as_number() == other.as_number();
  if (is_primitive(kind())) return std::is_eq(compare_primitives(*this, other));
  const auto& left = *std::get<Shared>(data_);
  const auto& right = *std::get<Shared>(other.data_);
  const auto same = [](const Value& one, const Value& another) {
    return one == another && (!one.is_null() || one.type() == another.type());
  };
  return left.element == right.element && left.keys == right.keys &&
         std::ranges::equal(left.items, right.items, same);
}

std::vector<Type> types_of(std::span<const Value> values) { return transformed(values, &Value::type); }

std::vector<std::size_t> distinct_in_order(std::span<const Value> values) {
  const bool primitive = values.empty() || is_primitive(values.front().kind());
  std::vector<std::string> sort_keys(primitive ? 0 : values.size());
  for (std::size_t i = 0; i < sort_keys.size(); ++i) sort_keys[i] = sort_key(values[i]);
  const auto compare = [&](std::size_t left, std::size_t right) -> std::weak_ordering {
    if (primitive) return compare_primitives(values[left], values[right]);
    return sort_keys[left] <=> sort_keys[right];
  };
  auto order = sorted_indexes(values.size(), compare);
  const auto repeats = [&](std::size_t left, std::size_t right) { return std::is_eq(compare(left, right)); };
  order.erase(std::unique(order.begin(), order.end(), repeats), order.end());
  return order;
}

std::string describe(const Value& value) {
  if (value.is_null()) return "null";
  // People call `[...]` a list, whatever its type.
  return describe(value.kind() == Kind::tuple ? Kind::list : value.kind());
}

}  // namespace consul_sync::hcl
