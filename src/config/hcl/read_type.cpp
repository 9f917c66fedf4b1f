#include <map>
#include <utility>

#include <fmt/format.h>

#include "base/collections.h"
#include "config/hcl/evaluator.h"
#include "config/hcl/parser.h"

namespace consul_sync::hcl {
namespace {

constexpr auto type_hint =
    "types are string, number, bool, any, list(T), set(T), map(T), tuple([T]) and object({name = T})";

Type primitive_type(std::string_view name, Range range) {
  if (name == "string") return Type::string();
  if (name == "number") return Type::number();
  if (name == "bool") return Type::boolean();
  if (name == "any") return {};
  if (name == "list" || name == "set" || name == "map") {
    raise(range, fmt::format("{} needs the type of its items", name),
          fmt::format("write {0}(string) or {0}(any)", name));
  }
  raise(range, fmt::format("there is no type {}", cite(name)), type_hint);
}

Type tuple_type(const syntax::Node& argument, Budget& budget) {
  const auto* tuple = argument.as<syntax::Tuple>();
  if (tuple == nullptr) raise(argument.range, "expected a list of types", type_hint);
  return Type::tuple(transformed(tuple->items, [&](const auto& item) { return read_type(item, budget); }));
}

Type object_type(const syntax::Node& argument, Budget& budget) {
  const auto* object = argument.as<syntax::Object>();
  if (object == nullptr) raise(argument.range, "expected names and their types", type_hint);
  std::map<std::string, Type> by_name;
  for (const auto& [key, value] : object->pairs) {
    const auto* name = key.as<syntax::Text>();
    if (name == nullptr) raise(key.range, "expected a name");
    by_name[budget.text(std::string{name->content}).as_string()] = read_type(value, budget);
  }
  std::vector<std::string> names;
  std::vector<Type> members;
  for (auto& [name, member] : by_name) {
    names.push_back(name);
    members.push_back(std::move(member));
  }
  return Type::object(std::move(names), std::move(members));
}

Type constructed_type(const syntax::Call& call, Budget& budget) {
  const auto argument = [&]() -> const syntax::Node& {
    if (call.arguments.size() != 1)
      raise(call.name_range, fmt::format("{} takes 1 argument", call.name), type_hint);
    return call.arguments.front();
  };
  if (call.name == "list") return Type::list(read_type(argument(), budget));
  if (call.name == "set") return Type::set(read_type(argument(), budget));
  if (call.name == "map") return Type::map(read_type(argument(), budget));
  if (call.name == "tuple") return tuple_type(argument(), budget);
  if (call.name == "object") return object_type(argument(), budget);
  raise(call.name_range, fmt::format("{} does not make a type", cite(call.name)), type_hint);
}

}  // namespace

Type read_type(const syntax::Node& node, Budget& budget) {
  budget.spend(4);
  if (const auto* reference = node.as<syntax::Reference>())
    return primitive_type(reference->name, node.range);
  if (const auto* call = node.as_boxed<syntax::Call>()) return constructed_type(*call, budget);
  if (const auto* text = node.as<syntax::JsonText>()) {
    budget.spend(text->content.size());
    Arena arena{nullptr};
    Scanner scanner{text->content, node.range};
    return read_type(ExpressionParser{scanner, arena}.whole_expression(), budget);
  }
  raise(node.range, "expected a type",
        node.as<syntax::Text>() != nullptr ? "write the type without quotes" : type_hint);
}

}  // namespace consul_sync::hcl
