#include <utility>
#include <vector>

#include "config/functions/families.h"
#include "config/hcl/convert.h"

namespace consul_sync::functions {
namespace {

// Converts every argument to the one type of set that suits them all.
Type common_set_type(Call& call) {
  for (std::size_t i = 0; i < call.size(); ++i) call.value(i, Type::set({}));
  const auto type = hcl::unify(hcl::types_of(call.arguments()));
  if (!type) call.fail("the sets' items have no type in common");
  for (std::size_t i = 0; i < call.size(); ++i) call.value(i, *type);
  return *type;
}

Value as_set(Call& call, const Type& element_type, Value::Items items) {
  const auto list = call.budget().charge_collection(Value::list(element_type, items));
  call.budget().sort(list);
  return Value::set(element_type, std::move(items));
}

}  // namespace

Value setunion(Call& call) {
  const auto type = common_set_type(call);
  Value::Items items;
  for (const auto& set : call.arguments()) items.insert(items.end(), set.items().begin(), set.items().end());
  return as_set(call, type.element(), std::move(items));
}

Value setintersection(Call& call) {
  const auto type = common_set_type(call);
  auto shared = call.value(0);
  for (const auto& set : call.arguments().subspan(1)) {
    // Neither set has duplicates, so an item that repeats in their concatenation is in both.
    Value::Items both{shared.items().begin(), shared.items().end()};
    both.insert(both.end(), set.items().begin(), set.items().end());
    call.budget().sort(shared);
    call.budget().sort(set);
    std::vector<bool> is_first(both.size());
    for (const auto position : hcl::distinct_in_order(both)) is_first[position] = true;
    Value::Items repeats;
    for (std::size_t i = 0; i < both.size(); ++i) {
      if (!is_first[i]) repeats.push_back(both[i]);
    }
    shared = Value::set(type.element(), std::move(repeats));
  }
  return shared;
}

// The result is a set if any argument is a set. Otherwise it is a list, in the order of the arguments.
Value setproduct(Call& call) {
  bool any_set = false;
  bool any_empty = false;
  std::vector<Type> members;
  for (std::size_t i = 0; i < call.size(); ++i) {
    any_set = call.sequence(i).kind() == Kind::set || any_set;
    const auto& list = call.value(i, Type::list({}));
    any_empty = any_empty || list.items().empty();
    members.push_back(list.element_type());
  }
  std::size_t total = any_empty ? 0 : 1;
  for (const auto& list : call.arguments()) {
    total *= list.items().size();
    call.budget().spend(total);
  }
  call.budget().allocate(total, (call.size() + 4) * sizeof(Value));

  Value::Items rows;
  rows.reserve(total);
  for (std::size_t row = 0; row < total; ++row) {
    Value::Items items(call.size());
    for (std::size_t i = call.size(), rest = row; i-- > 0;) {
      const auto choices = call.nullable(i).items();
      items[i] = choices[rest % choices.size()];
      rest /= choices.size();
    }
    call.budget().spend(4 + items.size());
    rows.push_back(Value::tuple(std::move(items)));
  }
  const auto type = Type::tuple(std::move(members));
  return any_set ? as_set(call, type, std::move(rows)) : Value::list(type, std::move(rows));
}

}  // namespace consul_sync::functions
