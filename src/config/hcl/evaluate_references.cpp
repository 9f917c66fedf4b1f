#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/collections.h"
#include "config/hcl/evaluator.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

bool is_dotted(const syntax::Step& step) {
  return step.kind == syntax::Step::Kind::attribute || step.kind == syntax::Step::Kind::dotted_index;
}

template <class Map>
std::vector<std::string_view> names_in(const Map& map) {
  return transformed(map, [](const auto& entry) { return std::string_view{entry.first}; });
}

}  // namespace

const Value* Evaluator::find_binding(std::string_view name, const Binding* bindings) {
  std::size_t compared = name.size();
  for (; bindings != nullptr && bindings->name != name; bindings = bindings->outer) compared += name.size();
  budget().scan(compared);
  return bindings != nullptr ? &bindings->value : nullptr;
}

Value Evaluator::undefined(std::string_view name, std::string_view text, Range range,
                           const Binding* bindings) {
  if (options().on_undefined) {
    budget().spend(2 + (unicode::is_certainly_nfc(text) ? 0 : text.size()));
    budget().allocate(text.size());
    return options().on_undefined(text);
  }
  auto hint = suggest(name, [&] {
    auto names = names_in(environment_.groups);
    for (const auto* binding = bindings; binding != nullptr; binding = binding->outer)
      names.emplace_back(binding->name);
    return names;
  });
  // The message omits the name, because it may be a secret that someone forgot to put in quotes.
  raise(range, "this name is not defined here",
        hint.empty() ? "if it is meant as text, put it in quotes, and write ${ as $${" : std::move(hint));
}

Value Evaluator::member(std::string_view group_name, Environment::Group& group, std::string_view name,
                        Range range) {
  budget().spend(1);
  budget().scan(name.size());
  const auto found = group.find(name);
  if (found == group.end()) {
    raise(range, fmt::format("{} is not defined", cite(fmt::format("{}.{}", group_name, name))),
          suggest(name, [&] { return names_in(group); }));
  }
  auto& definition = found->second;
  if (definition.value) return *definition.value;

  budget().scan(pending_.size());
  if (auto link = std::ranges::find(pending_, &definition, &Pending::definition); link != pending_.end()) {
    std::string cycle;
    for (; link != pending_.end(); ++link) cycle += fmt::format("{}.{} -> ", link->group, link->name);
    budget().spend(cycle.size());
    throw Failure{range, fmt::format("{0}.{1} refers to itself: {2}{0}.{1}", group_name, name, cycle), "",
                  Failure::Kind::uncatchable};
  }
  pending_.push_back({group_name, found->first, &definition});
  definition.value = evaluate(*definition.expression, definition.bindings.get());
  pending_.pop_back();
  return *definition.value;
}

Value Evaluator::value_of(syntax::Reference reference, const Binding* bindings) {
  if (const auto* bound = find_binding(reference.name, bindings)) return *bound;
  const auto group = environment_.groups.find(reference.name);
  if (group == environment_.groups.end())
    return undefined(reference.name, reference.name, current_range_, bindings);
  Value::Entries entries;
  for (const auto& name : names_in(group->second))
    entries.emplace_back(name, member(group->first, group->second, name, current_range_));
  return budget().charge_collection(Value::object(std::move(entries)));
}

Value Evaluator::value_of(const syntax::Traversal* traversal, const Binding* bindings) {
  const auto& source = traversal->source;
  const auto steps = traversal->steps;
  const auto* reference = source.as<syntax::Reference>();
  if (reference == nullptr) return follow(evaluate(source, bindings), steps, bindings);
  if (const auto* bound = find_binding(reference->name, bindings)) return follow(*bound, steps, bindings);

  const auto group = environment_.groups.find(reference->name);
  if (group == environment_.groups.end()) {
    return follow(undefined(reference->name, traversal->fixed_text, source.range, bindings),
                  steps.subspan(traversal->fixed_steps), bindings);
  }
  if (steps.empty() || steps.front().is_splat()) return follow(evaluate(source, bindings), steps, bindings);
  const auto& first = steps.front();
  // Only the member that is named is evaluated, not its whole group.
  const auto range = source.range.through(first.range);
  const auto* name = first.key.as<syntax::Text>();
  auto value = name != nullptr ? member(group->first, group->second, name->content, range)
                               : member(group->first, group->second,
                                        evaluate_as(Type::string(), first.key, bindings).as_string(), range);
  return follow(std::move(value), steps.subspan(1), bindings);
}

Value Evaluator::follow(Value value, Steps steps, const Binding* bindings) {
  while (!steps.empty()) {
    budget().spend(1);
    const auto& step = steps.front();
    steps = steps.subspan(1);
    if (step.kind == syntax::Step::Kind::full_splat) return splat(value, step.range, steps, bindings);
    if (step.kind == syntax::Step::Kind::attribute_splat) {
      const auto taken = static_cast<std::size_t>(std::ranges::find_if_not(steps, is_dotted) - steps.begin());
      budget().spend(taken);
      value = splat(value, step.range, steps.first(taken), bindings);
      steps = steps.subspan(taken);
    } else {
      value = index(value, step, bindings);
    }
  }
  return value;
}

// A splat treats a single value as a tuple of one item, and null as an empty tuple.
Value Evaluator::splat(const Value& value, Range range, Steps steps, const Binding* bindings) {
  const bool sequence = is_sequence(value.kind());
  if (value.is_null() && sequence) raise(range, "cannot take each item of null");
  descend();
  Value::Items items;
  for (const auto& item : sequence ? value.items() : std::span{&value, value.is_null() ? 0U : 1U}) {
    items.push_back(follow(item, steps, bindings));
  }
  --depth_;
  auto each = budget().charge_collection(Value::tuple(std::move(items)));
  if (!sequence || value.kind() == Kind::tuple) return each;
  return convert_at(range, each, Type::list(steps.empty() ? value.element_type() : Type{}));
}

Value Evaluator::index(const Value& collection, const syntax::Step& step, const Binding* bindings) {
  const bool present = !collection.is_null();
  if (present && is_mapping(collection.kind())) {
    if (const auto* name = step.key.as<syntax::Text>()) return entry(collection, name->content, step.range);
    return entry(collection, evaluate_as(Type::string(), step.key, bindings).as_string(), step.range);
  }
  if (step.kind == syntax::Step::Kind::attribute) {
    raise(step.range, fmt::format("{} has no attributes", describe(collection)),
          present && is_sequence(collection.kind())
              ? "pick one item with [0], or take the attribute of each with [*]"
              : "");
  }
  if (!present || (collection.kind() != Kind::list && collection.kind() != Kind::tuple)) {
    raise(step.range, fmt::format("{} cannot be indexed", describe(collection)));
  }
  const auto items = collection.items();
  const auto position = evaluate_as(Type::number(), step.key, bindings).as_number().to_integer();
  if (position && *position >= 0 && *position < std::ssize(items)) return items[*position];
  raise(step.range, items.empty()
                        ? "the list is empty"
                        : fmt::format("the index must be a whole number from 0 to {}", items.size() - 1));
}

Value Evaluator::entry(const Value& mapping, std::string_view key, Range range) {
  budget().scan(key.size());
  const auto* found = mapping.find(key);
  if (found == nullptr) found = mapping.find(budget().text(std::string{key}).as_string());
  if (found != nullptr) return *found;
  raise(range, fmt::format("there is no key {}", cite(key)), suggest(key, [&] {
          if (mapping.own_secrecy() == Secrecy::sensitive) return std::vector<std::string_view>{};
          return std::vector<std::string_view>{mapping.keys().begin(), mapping.keys().end()};
        }));
}

}  // namespace consul_sync::hcl
