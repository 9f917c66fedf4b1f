#include "config/hcl/evaluator.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "config/hcl/convert.h"

namespace consul_sync::hcl {

Evaluator::Evaluator(const Scope& scope, Range range)
    : environment_(*scope.environment_), root_(scope.bindings_.get()), reached_(range) {}

std::optional<Diagnostic> Evaluator::run(const Scope& scope, Range range,
                                         const std::function<void(Evaluator&)>& work) {
  auto& exhaustion = scope.environment_->exhaustion;
  if (exhaustion) return exhaustion;
  Evaluator evaluator{scope, range};
  const auto report = [&](const Failure& failure) {
    return error(failure.range.source != nullptr ? failure.range : evaluator.reached_, failure.message,
                 failure.hint);
  };
  try {
    try {
      work(evaluator);
      return std::nullopt;
    } catch (const Failure& failure) {
      if (failure.kind == Failure::Kind::limit) throw;
      evaluator.pay_for_unwinding(0);
      return report(failure);
    }
  } catch (const Failure& limit) {
    return exhaustion = report(limit);
  }
}

void Evaluator::descend() {
  budget().spend(1);
  if (++depth_ <= limits::evaluation_depth) return;
  throw Failure{reached_,
                fmt::format("evaluation goes deeper than the limit of {} levels", limits::evaluation_depth),
                "shorten the chain of values that refer to each other", Failure::Kind::limit};
}

void Evaluator::pay_for_unwinding(std::size_t depth) {
  constexpr std::size_t steps_per_level = 60;
  const auto levels = 1 + depth_ - depth;
  depth_ = depth;
  budget().spend(levels * steps_per_level);
}

Value Evaluator::evaluate(const syntax::Node& node, const Binding* bindings) {
  const auto outer = std::exchange(reached_, node.range);
  descend();
  auto value = std::visit([this, bindings](auto form) { return this->value_of(form, bindings); }, node.form);
  --depth_;
  reached_ = outer;
  return value;
}

std::optional<Value> Evaluator::attempt(const syntax::Node& node, const Binding* bindings,
                                        Failure::Kind worst) {
  const auto depth = depth_;
  const auto reached = reached_;
  const auto pending = pending_.size();
  const auto attempts = attempts_++;
  std::optional<Value> value;
  try {
    value = evaluate(node, bindings);
  } catch (const Failure& failure) {
    if (failure.kind > worst) throw;
    reached_ = reached;
    pending_.resize(pending);
    pay_for_unwinding(depth);
  }
  attempts_ = attempts;
  return value;
}

Value Evaluator::convert_at(Range range, const Value& value, const Type& type) {
  auto converted = budget().convert(value, type);
  if (!converted) raise(range, std::move(converted.error()));
  return std::move(*converted);
}

Value Evaluator::require(Range range, const Value& value, const Type& type) {
  if (value.is_null()) raise(range, fmt::format("expected {}, found null", describe(type.kind())));
  return value.kind() == type.kind() && is_primitive(type.kind()) ? value : convert_at(range, value, type);
}

Value Evaluator::evaluate_as(const Type& type, const syntax::Node& node, const Binding* bindings) {
  return require(node.range, evaluate(node, bindings), type);
}

std::string Evaluator::suggest(std::string_view given,
                               const std::function<std::vector<std::string_view>()>& known) {
  if (attempts_ > 0) return "";
  const auto names = known();
  budget().spend(names.size() * (1 + std::min<std::size_t>(given.size(), 80) / 2));
  return did_you_mean(given, names);
}

Value Evaluator::value_of(syntax::Null, const Binding*) { return {}; }
Value Evaluator::value_of(syntax::Boolean boolean, const Binding*) { return Value::boolean(boolean.truth); }
Value Evaluator::value_of(syntax::Text text, const Binding*) {
  return budget().text(std::string{text.content});
}
Value Evaluator::value_of(syntax::JsonText text, const Binding*) {
  return budget().text(std::string{text.content});
}
Value Evaluator::value_of(syntax::Wrapped wrapped, const Binding* bindings) {
  return evaluate(*wrapped.inner, bindings);
}
Value Evaluator::value_of(const syntax::JsonTemplate* text, const Binding* bindings) {
  return evaluate(text->parsed, bindings);
}

Value Evaluator::value_of(const syntax::Invalid* invalid, const Binding*) {
  raise(invalid->range, std::string{invalid->message}, std::string{invalid->hint});
}

Value Evaluator::value_of(syntax::Numeral numeral, const Binding*) {
  budget().scan(numeral.digits.size());
  auto number = Value::number(Number::parse(numeral.digits).value());
  if (!number.as_number().is_small() ||
      numeral.digits.find_first_not_of("0123456789") != std::string_view::npos) {
    budget().spend(30 + numeral.digits.size());
  }
  return number;
}

void Evaluator::append(std::string& text, const syntax::Node& part, const Binding* bindings) {
  const auto* literal = part.as<syntax::Text>();
  const auto value = literal != nullptr ? Value{} : evaluate_as(Type::string(), part, bindings);
  const auto addition = literal != nullptr ? literal->content : std::string_view{value.as_string()};
  budget().spend(1);
  budget().allocate(addition.size());
  text += addition;
}

Value Evaluator::value_of(syntax::Template parts, const Binding* bindings) {
  std::string text;
  for (const auto& part : parts.parts) append(text, part, bindings);
  return budget().text(std::move(text));
}

Value Evaluator::value_of(syntax::Tuple tuple, const Binding* bindings) {
  Value::Items items;
  for (const auto& item : tuple.items) items.push_back(evaluate(item, bindings));
  return budget().admit(Value::tuple(std::move(items)));
}

Value Evaluator::value_of(syntax::Object object, const Binding* bindings) {
  Value::Entries entries;
  for (const auto& pair : object.pairs) {
    const auto key = evaluate_as(Type::string(), pair.key, bindings);
    budget().allocate(key.as_string().size());
    entries.emplace_back(key.as_string(), evaluate(pair.value, bindings));
  }
  return budget().admit(Value::object(std::move(entries)));
}

// The other result is evaluated too, for its type alone: `true ? 1 : "a"` is the string "1".
Value Evaluator::value_of(const syntax::Conditional* conditional, const Binding* bindings) {
  const bool holds = evaluate_as(Type::boolean(), conditional->condition, bindings).as_bool();
  const auto& passed_over = holds ? conditional->if_false : conditional->if_true;
  auto result = evaluate(holds ? conditional->if_true : conditional->if_false, bindings);
  const bool is_text =
      passed_over.as<syntax::Text>() != nullptr || passed_over.as<syntax::Template>() != nullptr;
  const auto other =
      is_text ? Value::null(Type::string()) : attempt(passed_over, bindings, Failure::Kind::firm);
  if (!other || other->kind() == Kind::any || (other->kind() == result.kind() && is_primitive(result.kind())))
    return result;

  for (const auto* value : {&std::as_const(result), &*other}) {
    // A list's type is at hand however long the list is; a tuple's has to be gathered.
    const bool gathered = value->kind() == Kind::tuple || value->kind() == Kind::object;
    if (gathered) budget().walk(*value);
  }
  const std::array types{result.type(), other->type()};
  budget().spend(2 * (types[0].size() + types[1].size()));
  const auto common = unify(types);
  if (!common) {
    const auto brief = [](const Type& type) {
      return type.size() > 8 ? describe(type.kind()) : to_string(type);
    };
    raise(conditional->if_true.range.through(conditional->if_false.range),
          fmt::format("the two results have no type in common: {} and {}", brief(types[holds ? 0 : 1]),
                      brief(types[holds ? 1 : 0])));
  }
  return *common == types[0] ? result : convert_at(reached_, result, *common);
}

}  // namespace consul_sync::hcl
