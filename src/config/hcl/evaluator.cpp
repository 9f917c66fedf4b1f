#include "config/hcl/evaluator.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "base/redaction.h"
#include "config/hcl/convert.h"

namespace consul_sync::hcl {
namespace {

/// Whether the expression makes one string, number or bool out of all its parts.
bool mixes_its_parts(const syntax::Node& node) {
  if (const auto* loop = node.as_boxed<syntax::For>()) return loop->makes == syntax::For::Makes::text;
  return node.as<syntax::Template>() != nullptr || node.as_boxed<syntax::Operations>() != nullptr ||
         node.as<syntax::Negate>() != nullptr || node.as<syntax::Not>() != nullptr;
}

/// Hides the values that a message quotes. A single character stays, as in `expected ","`.
std::string without_quotations(std::string_view message) {
  std::string out;
  for (auto open = message.find('"'); open != message.npos; open = message.find('"')) {
    auto close = open + 1;
    while (close < message.size() && message[close] != '"') close += message[close] == '\\' ? 2 : 1;
    out += message.substr(0, open);
    out += close - open <= 2 ? message.substr(open, close + 1 - open) : "[redacted]";
    message.remove_prefix(std::min(close + 1, message.size()));
  }
  return redacted(out.append(message));
}

}  // namespace

Evaluator::Evaluator(const Scope& scope, Range range)
    : environment_(*scope.environment_), root_(scope.bindings_.get()), current_range_(range) {}

std::optional<Diagnostic> Evaluator::run(const Scope& scope, Range range,
                                         const std::function<void(Evaluator&)>& work) {
  auto& limit_error = scope.environment_->limit_error;
  if (limit_error) return limit_error;
  Evaluator evaluator{scope, range};
  const auto report = [&](const Failure& failure) {
    const auto where = failure.range.source != nullptr ? failure.range : evaluator.current_range_;
    if (evaluator.secrecy_of_parts_ == Secrecy::none) return error(where, failure.message, failure.hint);
    return error(where, without_quotations(failure.message), without_quotations(failure.hint));
  };
  try {
    try {
      work(evaluator);
      return std::nullopt;
    } catch (const Failure& failure) {
      if (failure.kind == Failure::Kind::limit) throw;
      evaluator.charge_for_unwinding(0);
      return report(failure);
    }
  } catch (const Failure& limit) {
    return limit_error = report(limit);
  }
}

void Evaluator::descend() {
  budget().spend(1);
  if (++depth_ <= limits::evaluation_depth) return;
  throw Failure{current_range_,
                fmt::format("evaluation goes deeper than the limit of {} levels", limits::evaluation_depth),
                "shorten the chain of values that refer to each other", Failure::Kind::limit};
}

void Evaluator::charge_for_unwinding(std::size_t depth) {
  constexpr std::size_t steps_per_level = 60;
  const auto levels = 1 + depth_ - depth;
  depth_ = depth;
  budget().spend(levels * steps_per_level);
}

Value Evaluator::evaluate(const syntax::Node& node, const Binding* bindings) {
  const auto outer = std::exchange(current_range_, node.range);
  const auto of_siblings = std::exchange(secrecy_of_parts_, Secrecy::none);
  descend();
  auto value = std::visit([this, bindings](auto form) { return this->value_of(form, bindings); }, node.form);
  if (secrecy_of_parts_ != Secrecy::none && mixes_its_parts(node)) value = value.marked(secrecy_of_parts_);
  --depth_;
  secrecy_of_parts_ = std::max(of_siblings, value.secrecy());
  current_range_ = outer;
  return value;
}

Value Evaluator::mark(Value value, Secrecy level) {
  if (level <= value.own_secrecy()) return value;
  budget().walk(value);
  budget().allocate(value.extent().values, sizeof(Value));
  return value.marked(level);
}

std::optional<Value> Evaluator::attempt(const syntax::Node& node, const Binding* bindings,
                                        Failure::Kind worst) {
  const auto depth = depth_;
  const auto reached = current_range_;
  const auto pending = pending_.size();
  const auto secrecy = secrecy_of_parts_;
  const auto attempts = attempts_++;
  std::optional<Value> value;
  try {
    value = evaluate(node, bindings);
  } catch (const Failure& failure) {
    if (failure.kind > worst) throw;
    current_range_ = reached;
    secrecy_of_parts_ = secrecy;
    pending_.resize(pending);
    charge_for_unwinding(depth);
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
  return budget().charge_collection(Value::tuple(std::move(items)));
}

Value Evaluator::value_of(syntax::Object object, const Binding* bindings) {
  Value::Entries entries;
  auto of_keys = Secrecy::none;
  for (const auto& pair : object.pairs) {
    const auto key = evaluate_as(Type::string(), pair.key, bindings);
    budget().allocate(key.as_string().size());
    of_keys = std::max(of_keys, key.secrecy());
    entries.emplace_back(key.as_string(), evaluate(pair.value, bindings));
  }
  return mark(budget().charge_collection(Value::object(std::move(entries))), of_keys);
}

// The branch that is not chosen is also evaluated, because it affects the type: `true ? 1 : "a"` is the
// string "1".
Value Evaluator::value_of(const syntax::Conditional* conditional, const Binding* bindings) {
  const bool holds = evaluate_as(Type::boolean(), conditional->condition, bindings).as_bool();
  const auto& not_chosen = holds ? conditional->if_false : conditional->if_true;
  auto result = evaluate(holds ? conditional->if_true : conditional->if_false, bindings);
  const bool is_text =
      not_chosen.as<syntax::Text>() != nullptr || not_chosen.as<syntax::Template>() != nullptr;
  const auto other =
      is_text ? Value::null(Type::string()) : attempt(not_chosen, bindings, Failure::Kind::uncatchable);
  if (!other || other->kind() == Kind::any || (other->kind() == result.kind() && is_primitive(result.kind())))
    return result;

  for (const auto* value : {&std::as_const(result), &*other}) {
    // A list stores its type, but the type of a tuple or object must be built from all its items.
    const bool must_be_built = value->kind() == Kind::tuple || value->kind() == Kind::object;
    if (must_be_built) budget().walk(*value);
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
  return *common == types[0] ? result : convert_at(current_range_, result, *common);
}

}  // namespace consul_sync::hcl
