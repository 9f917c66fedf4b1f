#include "config/hcl/evaluator.h"

namespace consul_sync::hcl {
namespace {

// What arithmetic costs when it cannot be done in a machine word.
constexpr std::size_t big_arithmetic_steps = 20;

Value calculate(syntax::Operator operation, const Number& left, const Number& right) {
  switch (operation) {
    case syntax::Operator::less:
      return Value::boolean(left < right);
    case syntax::Operator::less_or_equal:
      return Value::boolean(left < right || left == right);
    case syntax::Operator::greater:
      return Value::boolean(left > right);
    case syntax::Operator::greater_or_equal:
      return Value::boolean(left > right || left == right);
    case syntax::Operator::add:
      return Value::number(left + right);
    case syntax::Operator::subtract:
      return Value::number(left - right);
    case syntax::Operator::multiply:
      return Value::number(left * right);
    case syntax::Operator::divide:
      return Value::number(left / right);
    default:
      return Value::number(left % right);
  }
}

}  // namespace

Value Evaluator::value_of(syntax::Negate negate, const Binding* bindings) {
  auto result = Value::number(-evaluate_as(Type::number(), *negate.operand, bindings).as_number());
  if (!result.as_number().is_small()) budget().spend(big_arithmetic_steps);
  return result;
}

Value Evaluator::value_of(syntax::Not negation, const Binding* bindings) {
  return Value::boolean(!evaluate_as(Type::boolean(), *negation.operand, bindings).as_bool());
}

// `&&` and `||` evaluate both sides.
Value Evaluator::value_of(const syntax::Operations* operations, const Binding* bindings) {
  auto result = evaluate(operations->first, bindings);
  auto range = operations->first.range;
  for (const auto& [operation, operand] : operations->rest) {
    result = apply(operation, result, range, evaluate(operand, bindings), operand.range);
    range = range.through(operand.range);
  }
  return result;
}

Value Evaluator::apply(syntax::Operator operation, const Value& left, Range left_range, const Value& right,
                       Range right_range) {
  using Is = syntax::Operator;
  if (operation == Is::equal || operation == Is::not_equal) {
    budget().walk(left.extent().values < right.extent().values ? left : right);
    return Value::boolean((left == right) == (operation == Is::equal));
  }
  const bool logical = operation == Is::logical_and || operation == Is::logical_or;
  const auto type = logical ? Type::boolean() : Type::number();
  const auto first = require(left_range, left, type);
  const auto second = require(right_range, right, type);
  if (operation == Is::logical_and) return Value::boolean(first.as_bool() && second.as_bool());
  if (operation == Is::logical_or) return Value::boolean(first.as_bool() || second.as_bool());

  auto result = calculate(operation, first.as_number(), second.as_number());
  const bool cheap = first.as_number().is_small() && second.as_number().is_small() &&
                     result.extent().values == 1 && operation != Is::divide &&
                     (operation != Is::modulo || second.as_number() > Number{});
  budget().spend(cheap ? 1 : big_arithmetic_steps);
  // `<=` and `>=` test for equality, which may have to print both numbers.
  if (operation == Is::less_or_equal || operation == Is::greater_or_equal) budget().walk(first);
  return result;
}

}  // namespace consul_sync::hcl
