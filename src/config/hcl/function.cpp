#include "config/hcl/function.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/collections.h"
#include "config/hcl/evaluator.h"

namespace consul_sync::hcl {
namespace {

const Function& find_function(const syntax::Call& call, Evaluator& evaluator) {
  const auto* table = evaluator.options().functions;
  if (table == nullptr) raise(call.name_range, "functions cannot be called here");
  const auto found = std::ranges::lower_bound(table->functions, call.name, {}, &Function::name);
  if (found != table->functions.end() && found->name == call.name) return *found;
  raise(call.name_range, fmt::format("there is no function {}", cite(call.name)),
        evaluator.suggest(call.name, [&] { return transformed(table->functions, &Function::name); }));
}

void check_count(const Function& function, std::size_t count, Range range) {
  if (count >= function.min_arguments && count <= function.max_arguments) return;
  const auto bound = count < function.min_arguments ? function.min_arguments : function.max_arguments;
  const auto* side = count < function.min_arguments ? "at least " : "at most ";
  raise(range, fmt::format("{} takes {}{} argument{}, not {}", function.name,
                           function.min_arguments == function.max_arguments ? "" : side, bound,
                           bound == 1 ? "" : "s", count));
}

void expand_last(Value::Items& arguments, Range range, Budget& budget) {
  const auto last = std::move(arguments.back());
  arguments.pop_back();
  if (last.is_null() || !is_sequence(last.kind()))
    raise(range, fmt::format("expected a list before ..., found {}", describe(last)));
  budget.spend(last.items().size());
  arguments.insert(arguments.end(), last.items().begin(), last.items().end());
}

}  // namespace

Value Evaluator::value_of(const syntax::Call* call, const Binding* bindings) {
  const auto& function = find_function(*call, *this);
  budget().spend(4);
  Value::Items arguments;
  if (function.arguments != Function::Arguments::unevaluated) {
    for (const auto& argument : call->arguments) arguments.push_back(evaluate(argument, bindings));
    if (call->expands_last) expand_last(arguments, call->arguments.back().range, budget());
  } else if (call->expands_last) {
    raise(call->arguments.back().range, fmt::format("the arguments of {} cannot be expanded", function.name));
  } else {
    budget().spend(call->arguments.size());
    arguments.resize(call->arguments.size());
  }
  check_count(function, arguments.size(), current_range_);
  if (function.arguments == Function::Arguments::read_whole) {
    for (const auto& argument : arguments) budget().walk(argument);
  }
  auto secrecy = Secrecy::none;
  const bool keeps_items = function.items == Function::Items::kept;
  for (const auto& each : arguments)
    secrecy = std::max(secrecy, keeps_items ? each.own_secrecy() : each.secrecy());
  Call invocation{*this, bindings, *call, std::move(arguments)};
  auto result = function.run(invocation);
  const bool made = function.arguments == Function::Arguments::read_whole && !result.is_null() &&
                    !is_primitive(result.kind());
  if (made) result = budget().charge_collection(std::move(result));
  return mark(std::move(result), secrecy);
}

Call::Call(Evaluator& evaluator, const Binding* bindings, const syntax::Call& syntax, Value::Items arguments)
    : evaluator_(evaluator), bindings_(bindings), syntax_(syntax), arguments_(std::move(arguments)) {}

const Value& Call::require(std::size_t index, bool fits, std::string_view wanted) const {
  const auto& argument = arguments_[index];
  if (!fits || argument.is_null())
    fail(index, fmt::format("expected {}, found {}", wanted, describe(argument)));
  return argument;
}

const Value& Call::value(std::size_t index, const Type& type) {
  auto& argument = arguments_[index];
  if (argument.is_null()) {
    fail(index, fmt::format("expected {}, found null",
                            type.kind() == Kind::any ? "a value" : describe(type.kind())));
  }
  auto converted = budget().convert(argument, type);
  if (!converted) fail(index, converted.error());
  return argument = std::move(*converted);
}

std::int64_t Call::integer(std::size_t index) {
  const auto whole = number(index).to_integer();
  if (!whole) fail(index, "expected a whole number of at most 64 bits");
  return *whole;
}

std::span<const Value> Call::strings(std::size_t index) {
  const auto items = value(index, Type::list(Type::string())).items();
  const auto absent = std::ranges::find_if(items, &Value::is_null);
  if (absent != items.end()) fail(index, fmt::format("item {} is null", absent - items.begin() + 1));
  return items;
}

const Value& Call::ordered(std::size_t index) const {
  const auto kind = arguments_[index].kind();
  return require(index, kind == Kind::list || kind == Kind::tuple, "a list");
}

const Value& Call::sequence(std::size_t index) const {
  return require(index, is_sequence(arguments_[index].kind()), "a list or a set");
}
const Value& Call::mapping(std::size_t index) const {
  return require(index, is_mapping(arguments_[index].kind()), "a map");
}

void Call::evaluate(std::size_t index) {
  arguments_[index] = evaluator_.evaluate(syntax_.arguments[index], bindings_);
}

std::optional<Value> Call::attempt(std::size_t index) {
  return evaluator_.attempt(syntax_.arguments[index], bindings_, Failure::Kind::catchable);
}

Type Call::type(std::size_t index) { return read_type(syntax_.arguments[index], budget()); }
Budget& Call::budget() { return evaluator_.budget(); }
const ScopeOptions& Call::options() const { return evaluator_.options(); }

void Call::fail(std::string_view message) const { raise({}, fmt::format("{}: {}", syntax_.name, message)); }

void Call::fail(std::size_t index, std::string_view message) const {
  const auto& written = syntax_.arguments[std::min(index, syntax_.arguments.size() - 1)];
  raise(written.range, fmt::format("{}: {}", syntax_.name, message));
}

void Call::fail_uncatchably(std::string_view message, std::string hint) const {
  throw Failure{
      {}, fmt::format("{}: {}", syntax_.name, message), std::move(hint), Failure::Kind::uncatchable};
}

}  // namespace consul_sync::hcl
