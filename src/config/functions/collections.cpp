#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "config/functions/families.h"
#include "config/hcl/convert.h"

namespace consul_sync::functions {
namespace {

Value::Items copy_of(std::span<const Value> items) { return {items.begin(), items.end()}; }

void add_flattened(const Value& value, Value::Items& out) {
  if (value.is_null() || !hcl::is_sequence(value.kind())) return out.push_back(value);
  for (const auto& item : value.items()) add_flattened(item, out);
}

}  // namespace

Value chunklist(Call& call) {
  const auto& list = call.value(0, Type::list({}));
  const auto size = call.integer(1);
  if (size < 0) call.fail(1, "the size cannot be negative");
  Value::Items chunks;
  for (auto rest = list.items(); !rest.empty();) {
    const auto chunk = rest.first(size == 0 ? rest.size() : std::min<std::size_t>(size, rest.size()));
    chunks.push_back(call.budget().charge_collection(Value::list(list.element_type(), copy_of(chunk))));
    rest = rest.subspan(chunk.size());
  }
  return Value::list(list.type(), std::move(chunks));
}

Value coalescelist(Call& call) {
  const Value* first = nullptr;
  for (std::size_t i = 0; i < call.size(); ++i) {
    const auto& argument = call.nullable(i);
    if (argument.is_null() && (argument.kind() == Kind::list || argument.kind() == Kind::tuple)) continue;
    if (!call.ordered(i).items().empty() && first == nullptr) first = &argument;
  }
  if (first == nullptr) call.fail("every argument is empty");
  return *first;
}

Value compact(Call& call) {
  auto items = copy_of(call.value(0, Type::list(Type::string())).items());
  std::erase_if(items, [](const Value& item) { return item.is_null() || item.as_string().empty(); });
  return Value::list(Type::string(), std::move(items));
}

// The result is a list if all arguments are lists with a common element type. Otherwise it is a tuple.
Value concat(Call& call) {
  bool all_lists = true;
  for (std::size_t i = 0; i < call.size(); ++i) all_lists = call.ordered(i).kind() == Kind::list && all_lists;
  const auto list = all_lists ? hcl::unify(hcl::types_of(call.arguments())) : std::nullopt;
  Value::Items items;
  for (std::size_t i = 0; i < call.size(); ++i) {
    const auto more = call.value(i, list.value_or(Type{})).items();
    call.budget().allocate(more.size(), sizeof(Value));
    items.insert(items.end(), more.begin(), more.end());
  }
  return list ? Value::list(list->element(), std::move(items)) : Value::tuple(std::move(items));
}

Value contains(Call& call) {
  const auto items = call.sequence(0).items();
  const auto& wanted = call.value(1);
  call.budget().spend(call.value(0).extent().values / 3);
  call.budget().scan(std::min(call.value(0).extent().text_bytes, items.size() * wanted.extent().text_bytes) /
                     4);
  if (wanted.extent().values > 1) call.budget().spend(4 * items.size());
  return Value::boolean(std::ranges::find(items, wanted) != items.end());
}

Value distinct(Call& call) {
  const auto& list = call.value(0, Type::list({}));
  call.budget().sort(list);
  auto firsts = hcl::distinct_in_order(list.items());
  std::ranges::sort(firsts);
  Value::Items items;
  items.reserve(firsts.size());
  for (const auto position : firsts) items.push_back(list.items()[position]);
  return Value::list(list.element_type(), std::move(items));
}

Value element(Call& call) {
  const auto items = call.ordered(0).items();
  if (items.empty()) call.fail(0, "the list is empty");
  const auto size = std::ssize(items);
  return items[(call.integer(1) % size + size) % size];
}

Value flatten(Call& call) {
  Value::Items items;
  add_flattened(call.sequence(0), items);
  return Value::tuple(std::move(items));
}

// Unlike the `[ ]` operator, this function does not convert the key and does not accept an object.
Value index(Call& call) {
  const auto& collection = call.value(0);
  const bool keyed = collection.kind() == Kind::map;
  if (call.value(1).kind() != (keyed ? Kind::string : Kind::number)) {
    call.fail(1,
              keyed ? "expected a string" : "expected a number: this function gives the item at a position");
  }
  if (keyed) {
    call.budget().walk(call.value(1));
    const auto* found = collection.find(call.string(1));
    if (found == nullptr) call.fail(1, "there is no such key");
    return *found;
  }
  const auto items = call.ordered(0).items();
  const auto position = call.integer(1);
  if (position < 0 || position >= std::ssize(items)) call.fail(1, "there is no such position");
  return items[position];
}

Value length(Call& call) {
  const auto& collection = call.value(0);
  if (collection.kind() == Kind::string) call.fail(0, "expected a collection; for a string, use strlen");
  if (collection.kind() == Kind::object)
    call.fail(0, "expected a collection; for an object, use length(keys(...))");
  return Value::number(
      Number{std::ssize((collection.kind() == Kind::map ? collection : call.sequence(0)).items())});
}

Value range(Call& call) {
  constexpr std::size_t most_items = 1024;  // Nomad's own limit.
  const auto start = call.size() == 1 ? Number{} : call.number(0);
  const auto end = call.number(call.size() == 1 ? 0 : 1);
  const auto step = call.size() == 3 ? call.number(2) : Number{end < start ? -1 : 1};
  const bool down = step < Number{};
  if (down ? end > start : end < start) call.fail("the step leads away from the end");
  Value::Items items;
  for (auto next = start; next != end && (next > end) == down; next = next + step) {
    if (items.size() == most_items)
      call.fail(fmt::format("the result would have more than {} items", most_items));
    items.push_back(Value::number(next));
    call.budget().walk(items.back());
  }
  return Value::list(Type::number(), std::move(items));
}

Value slice(Call& call) {
  const auto& list = call.ordered(0);
  const auto start = call.integer(1);
  const auto end = call.integer(2);
  if (start < 0 || start > end || end > std::ssize(list.items())) {
    call.fail(fmt::format("the start and end must be in order, from 0 to {}", list.items().size()));
  }
  auto items = copy_of(list.items().subspan(start, end - start));
  return call.budget().charge_collection(list.kind() == Kind::list
                                             ? Value::list(list.element_type(), std::move(items))
                                             : Value::tuple(std::move(items)));
}

Value sort(Call& call) {
  auto items = copy_of(call.strings(0));
  call.budget().sort(call.value(0));
  std::ranges::sort(items, {}, &Value::as_string);
  return Value::list(Type::string(), std::move(items));
}

}  // namespace consul_sync::functions
