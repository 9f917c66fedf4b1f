#include "config/hcl/convert.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "config/hcl/diagnostic.h"
#include "config/hcl/failure.h"

namespace consul_sync::hcl {
namespace {

using Converted = tl::expected<Value, std::string>;
using ConvertedItems = tl::expected<Value::Items, std::string>;

Converted mismatch(const Value& value, Kind wanted) {
  return tl::unexpected{fmt::format("expected {}, found {}", describe(wanted), describe(value))};
}

Converted string_to_number(const std::string& text) {
  try {
    if (auto number = Number::parse(text)) return Value::number(std::move(*number));
    return tl::unexpected<std::string>{"expected a number, found a string that is not one"};
  } catch (const Failure& failure) {
    return tl::unexpected{failure.message};
  }
}

Converted to_primitive(const Value& value, Kind wanted) {
  if (value.kind() == wanted) return value;
  if (wanted == Kind::string && is_primitive(value.kind())) return Value::string(to_json(value));
  if (value.kind() != Kind::string) return mismatch(value, wanted);
  const auto& text = value.as_string();
  if (wanted == Kind::number) return string_to_number(text);
  if (text == "true" || text == "1") return Value::boolean(true);
  if (text == "false" || text == "0") return Value::boolean(false);
  return tl::unexpected<std::string>{R"(expected a bool, found a string that is not "true" or "false")"};
}

std::string about_item(const Value& collection, std::size_t index, const std::string& problem) {
  if (is_mapping(collection.kind()))
    return fmt::format("key {}: {}", cite(collection.keys()[index]), problem);
  return fmt::format("item {}: {}", index + 1, problem);
}

ConvertedItems convert_items(const Value& collection, std::span<const Value> items, const Type& element) {
  Value::Items converted;
  converted.reserve(items.size());
  for (const auto& item : items) {
    auto result = convert(item, element);
    if (!result) return tl::unexpected{about_item(collection, converted.size(), result.error())};
    converted.push_back(std::move(*result));
  }
  return converted;
}

Converted to_collection(const Value& value, const Type& type) {
  auto element = type.element();
  if (value.kind() == type.kind() && (element.kind() == Kind::any || element == value.element_type()))
    return value;
  auto items = convert_items(value, value.items(), element);
  if (items && items->empty() && element.kind() == Kind::any) element = value.element_type();
  if (items && !items->empty() && element.contains_any()) {
    auto common = unify(types_of(*items));
    if (!common)
      return tl::unexpected{fmt::format("the items of {} must be of one type", describe(type.kind()))};
    element = std::move(*common);
    items = convert_items(value, *items, element);
  }
  if (!items) return tl::unexpected{std::move(items.error())};

  if (type.kind() == Kind::list) return Value::list(element, std::move(*items));
  if (type.kind() == Kind::set) return Value::set(element, std::move(*items));
  Value::Entries entries;
  entries.reserve(items->size());
  for (auto& item : *items) entries.emplace_back(value.keys()[entries.size()], std::move(item));
  return Value::map(element, std::move(entries));
}

Converted to_tuple(const Value& value, const Type& type) {
  if (value.items().size() != type.members().size()) {
    return tl::unexpected{fmt::format("expected a list of length {}, found one of length {}",
                                      type.members().size(), value.items().size())};
  }
  Value::Items items;
  for (const auto& member : type.members()) {
    auto item = convert(value.items()[items.size()], member);
    if (!item) return tl::unexpected{about_item(value, items.size(), item.error())};
    items.push_back(std::move(*item));
  }
  return Value::tuple(std::move(items));
}

// Keys that the type does not name are dropped.
Converted to_object(const Value& value, const Type& type) {
  Value::Entries entries;
  for (const auto& name : type.names()) {
    const auto* found = value.find(name);
    if (found == nullptr) return tl::unexpected{fmt::format("the key {} is missing", cite(name))};
    auto item = convert(*found, type.members()[entries.size()]);
    if (!item) return tl::unexpected{about_item(value, found - value.items().data(), item.error())};
    entries.emplace_back(name, std::move(*item));
  }
  return Value::object(std::move(entries));
}

bool same_shape(const Type& left, const Type& right) {
  return left.kind() == right.kind() && left.members().size() == right.members().size() &&
         std::ranges::equal(left.names(), right.names());
}

std::optional<Type> unify_by_member(const std::vector<Type>& types) {
  const auto& shape = types.front();
  std::vector<Type> members;
  std::vector<Type> across(types.size());
  for (std::size_t i = 0; i < shape.members().size(); ++i) {
    std::ranges::transform(types, across.begin(), [i](const Type& type) { return type.members()[i]; });
    auto member = unify(across);
    if (!member) return std::nullopt;
    members.push_back(std::move(*member));
  }
  if (shape.kind() == Kind::tuple) return Type::tuple(std::move(members));
  return Type::object({shape.names().begin(), shape.names().end()}, std::move(members));
}

std::optional<Type> unify_as(Kind kind, const std::vector<Type>& types) {
  std::vector<Type> pooled;
  for (const auto& type : types) pooled.insert(pooled.end(), type.members().begin(), type.members().end());
  auto element = unify(pooled);
  return element ? std::optional{Type::collection(kind, std::move(*element))} : std::nullopt;
}

Converted to_type(const Value& value, const Type& type) {
  const auto wanted = type.kind();
  if (wanted == Kind::any) return value;
  if (value.is_null()) return Value::null(type);
  if (is_primitive(wanted)) return to_primitive(value, wanted);
  if (is_primitive(value.kind()) || is_mapping(wanted) != is_mapping(value.kind()))
    return mismatch(value, wanted);
  if (wanted == Kind::object) return to_object(value, type);
  if (wanted == Kind::tuple) return value.kind() == wanted ? to_tuple(value, type) : mismatch(value, wanted);
  return to_collection(value, type);
}

}  // namespace

Converted convert(const Value& value, const Type& type) {
  auto converted = to_type(value, type);
  if (converted && value.own_secrecy() != Secrecy::none) converted = converted->marked(value.own_secrecy());
  return converted;
}

std::optional<Type> unify(std::span<const Type> types) {
  std::vector<Type> known;
  for (const auto& type : types) {
    if (type.kind() != Kind::any && (known.empty() || type != known.back())) known.push_back(type);
  }
  if (known.empty()) return Type{};
  if (known.size() == 1) return known.front();

  const auto all = [&](bool (*is)(Kind)) {
    return std::ranges::all_of(known, [&](const Type& type) { return is(type.kind()); });
  };
  const auto some = [&](Kind kind) {
    return std::ranges::any_of(known, [&](const Type& type) { return type.kind() == kind; });
  };
  if (all(is_primitive)) return some(Kind::string) ? std::optional{Type::string()} : std::nullopt;
  const bool alike =
      std::ranges::all_of(known, [&](const Type& type) { return same_shape(type, known.front()); });
  if (alike && (some(Kind::tuple) || some(Kind::object))) return unify_by_member(known);
  if (all(is_mapping)) return unify_as(Kind::map, known);
  if (!all(is_sequence)) return std::nullopt;
  if (!some(Kind::set)) return unify_as(Kind::list, known);
  // A list is preferred to a set, and a set to a tuple. Only the preferred kind decides the element type.
  const auto winner = some(Kind::list) ? Kind::list : Kind::set;
  std::erase_if(known, [&](const Type& type) { return type.kind() != winner; });
  return unify_as(winner, known);
}

}  // namespace consul_sync::hcl
