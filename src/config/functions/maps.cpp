#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "config/functions/families.h"

namespace consul_sync::functions {

Value keys(Call& call) {
  const auto& map = call.mapping(0);
  Value::Items names;
  for (const auto& key : map.keys()) names.push_back(call.budget().text(key));
  return map.kind() == Kind::map ? Value::list(Type::string(), std::move(names))
                                 : Value::tuple(std::move(names));
}

Value values(Call& call) {
  const auto& map = call.mapping(0);
  Value::Items items{map.items().begin(), map.items().end()};
  return map.kind() == Kind::map ? Value::list(map.element_type(), std::move(items))
                                 : Value::tuple(std::move(items));
}

Value lookup(Call& call) {
  const auto& map = call.mapping(0);
  const auto& fallback = call.value(2, map.element_type());
  call.budget().scan(call.string(1).size());
  const auto* found = map.find(call.string(1));
  return found != nullptr ? *found : fallback;
}

// The result is a map if all arguments are maps of one type. Otherwise it is an object.
Value merge(Call& call) {
  Value::Entries entries;
  for (std::size_t i = 0; i < call.size(); ++i) {
    const auto& argument = call.nullable(i);
    if (argument.is_null() && (argument.kind() == Kind::any || hcl::is_mapping(argument.kind()))) continue;
    const auto& map = call.mapping(i);
    call.budget().spend(8 * map.keys().size());
    for (std::size_t j = 0; j < map.keys().size(); ++j) entries.emplace_back(map.keys()[j], map.items()[j]);
  }
  const auto all = call.arguments();
  const auto like_first = [&](const Value& map) {
    return map.kind() == Kind::map && map.type() == all.front().type();
  };
  if (all.empty() || !std::ranges::all_of(all, like_first)) return Value::object(std::move(entries));
  return Value::map(all.front().type().element(), std::move(entries));
}

Value zipmap(Call& call) {
  const auto names = call.strings(0);
  const auto& list = call.ordered(1);
  if (names.size() != list.items().size()) {
    call.fail(fmt::format("the keys number {} and the values {}", names.size(), list.items().size()));
  }
  call.budget().sort(call.value(0));
  Value::Entries entries;
  for (const auto& name : names) entries.emplace_back(name.as_string(), list.items()[entries.size()]);
  return list.kind() == Kind::list ? Value::map(list.element_type(), std::move(entries))
                                   : Value::object(std::move(entries));
}

}  // namespace consul_sync::functions
