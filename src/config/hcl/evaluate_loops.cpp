#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "config/hcl/evaluator.h"

namespace consul_sync::hcl {

void Evaluator::for_each(Range range, const Value& collection,
                         const std::function<void(Value, const Value&)>& visit) {
  if (collection.is_null() || is_primitive(collection.kind())) {
    raise(range, fmt::format("expected a list or a map to loop over, found {}", describe(collection)));
  }
  const auto kind = collection.kind();
  const auto items = collection.items();
  for (std::size_t i = 0; i < items.size(); ++i) {
    budget().spend(1);
    if (is_mapping(kind)) {
      visit(budget().text(collection.keys()[i]).marked(collection.own_secrecy()), items[i]);
    } else {
      visit(kind == Kind::set ? items[i] : Value::number(Number{static_cast<std::int64_t>(i)}), items[i]);
    }
  }
}

void Evaluator::loop_over(const syntax::For& loop, const Binding* bindings,
                          const std::function<void(const Binding*)>& iteration) {
  budget().scan(loop.key_name.size() + loop.value_name.size());
  Binding key{std::string{loop.key_name}, {}, bindings};
  Binding value{std::string{loop.value_name}, {}, loop.key_name.empty() ? bindings : &key};
  descend();
  for_each(loop.collection.range, evaluate(loop.collection, bindings),
           [&](Value item_key, const Value& item) {
             key.value = std::move(item_key);
             value.value = item;
             if (loop.condition == nullptr || evaluate_as(Type::boolean(), *loop.condition, &value).as_bool())
               iteration(&value);
           });
  --depth_;
}

Value Evaluator::object_from(const syntax::For& loop, const Binding* bindings) {
  const bool grouping = loop.makes == syntax::For::Makes::groups;
  std::map<std::string, Value::Items> groups;
  auto of_keys = Secrecy::none;
  loop_over(loop, bindings, [&](const Binding* inner) {
    const auto key = evaluate_as(Type::string(), loop.key, inner);
    of_keys = std::max(of_keys, key.secrecy());
    budget().spend(4);
    budget().walk(key);
    budget().allocate(key.as_string().size() + sizeof(Value));
    auto& group = groups[key.as_string()];
    if (!grouping && !group.empty()) {
      raise(loop.key.range, fmt::format("two items have the key {}", cite(key.as_string())),
            "to group them, put ... after the value");
    }
    group.push_back(evaluate(loop.value, inner));
  });
  Value::Entries entries;
  entries.reserve(groups.size());
  for (auto& [key, group] : groups) {
    entries.emplace_back(key, grouping ? budget().charge_collection(Value::tuple(std::move(group)))
                                       : std::move(group.front()));
  }
  return mark(budget().charge_collection(Value::object(std::move(entries))), of_keys);
}

Value Evaluator::value_of(const syntax::For* loop, const Binding* bindings) {
  if (loop->makes == syntax::For::Makes::text) {
    std::string text;
    loop_over(*loop, bindings, [&](const Binding* inner) { append(text, loop->value, inner); });
    return budget().text(std::move(text));
  }
  if (loop->makes != syntax::For::Makes::tuple) return object_from(*loop, bindings);
  Value::Items items;
  loop_over(*loop, bindings, [&](const Binding* inner) { items.push_back(evaluate(loop->value, inner)); });
  return budget().charge_collection(Value::tuple(std::move(items)));
}

}  // namespace consul_sync::hcl
