#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/hcl/environment.h"
#include "config/hcl/failure.h"
#include "config/hcl/syntax.h"

namespace consul_sync::hcl {

/// Evaluates syntax trees. Each call into this library uses its own evaluator. Errors throw `Failure`.
class Evaluator {
 public:
  /// Runs `work`, and returns any `Failure` that it throws as a diagnostic. A failure with no position of its
  /// own is reported at the expression being evaluated, or else at `range`.
  static std::optional<Diagnostic> run(const Scope& scope, Range range,
                                       const std::function<void(Evaluator&)>& work);

  /// Evaluates `node` in the scope that was given to `run`.
  Value evaluate(const syntax::Node& node) { return evaluate(node, root_); }
  Value evaluate(const syntax::Node& node, const Binding* bindings);
  /// Like `evaluate`, but returns nothing for a failure of kind `worst` or milder. Worse ones are rethrown.
  std::optional<Value> attempt(const syntax::Node& node, const Binding* bindings, Failure::Kind worst);

  /// Converts `value` to `type`, or fails at `range`. A null stays null.
  Value convert_at(Range range, const Value& value, const Type& type);
  /// Like `convert_at`, but null is an error.
  Value require(Range range, const Value& value, const Type& type);
  /// Calls `did_you_mean` and charges for it. Returns "" inside `attempt`, which discards the message.
  std::string suggest(std::string_view given, const std::function<std::vector<std::string_view>()>& known);

  /// Calls `visit` with each key and value of a collection. The key of a list item is its index, and the key
  /// of a set item is the item itself.
  void for_each(Range range, const Value& collection, const std::function<void(Value, const Value&)>& visit);

  /// Calls `Value::marked`, and charges for it.
  Value mark(Value value, Secrecy level);

  Budget& budget() { return environment_.budget; }
  [[nodiscard]] const ScopeOptions& options() const { return environment_.options; }

 private:
  using Steps = std::span<const syntax::Step>;

  /// A definition that is being evaluated. Meeting it again means that it refers to itself.
  struct Pending {
    std::string_view group;
    std::string_view name;
    const Definition* definition;
  };

  Evaluator(const Scope& scope, Range range);
  /// Adds one to the depth, and checks `limits::evaluation_depth`. The caller subtracts it again. If the
  /// caller throws instead, the code that catches the failure restores the depth.
  void descend();
  void charge_for_unwinding(std::size_t depth);

  // There is one overload for each form of node.
  static Value value_of(syntax::Null, const Binding*);
  static Value value_of(syntax::Boolean boolean, const Binding*);
  Value value_of(syntax::Numeral numeral, const Binding*);
  Value value_of(syntax::Text text, const Binding*);
  Value value_of(syntax::JsonText text, const Binding*);
  Value value_of(syntax::Template parts, const Binding* bindings);
  Value value_of(syntax::Reference reference, const Binding* bindings);
  Value value_of(syntax::Tuple tuple, const Binding* bindings);
  Value value_of(syntax::Object object, const Binding* bindings);
  Value value_of(syntax::Wrapped wrapped, const Binding* bindings);
  Value value_of(syntax::Negate negate, const Binding* bindings);
  Value value_of(syntax::Not negation, const Binding* bindings);
  Value value_of(const syntax::Traversal* traversal, const Binding* bindings);
  Value value_of(const syntax::Call* call, const Binding* bindings);
  Value value_of(const syntax::Operations* operations, const Binding* bindings);
  Value value_of(const syntax::Conditional* conditional, const Binding* bindings);
  Value value_of(const syntax::For* loop, const Binding* bindings);
  Value value_of(const syntax::JsonTemplate* text, const Binding* bindings);
  static Value value_of(const syntax::Invalid* invalid, const Binding*);

  Value evaluate_as(const Type& type, const syntax::Node& node, const Binding* bindings);
  void append(std::string& text, const syntax::Node& part, const Binding* bindings);
  Value apply(syntax::Operator operation, const Value& left, Range left_range, const Value& right,
              Range right_range);
  void loop_over(const syntax::For& loop, const Binding* bindings,
                 const std::function<void(const Binding*)>& iteration);
  Value object_from(const syntax::For& loop, const Binding* bindings);

  const Value* find_binding(std::string_view name, const Binding* bindings);
  Value undefined(std::string_view name, std::string_view text, Range range, const Binding* bindings);
  Value member(std::string_view group_name, Environment::Group& group, std::string_view name, Range range);
  Value follow(Value value, Steps steps, const Binding* bindings);
  Value splat(const Value& value, Range range, Steps steps, const Binding* bindings);
  Value index(const Value& collection, const syntax::Step& step, const Binding* bindings);
  Value entry(const Value& mapping, std::string_view key, Range range);

  Environment& environment_;
  const Binding* root_;
  Range current_range_;
  /// The highest secrecy among the parts of the current expression that have been evaluated.
  Secrecy secrecy_of_parts_{};
  std::size_t depth_{};
  std::size_t attempts_{};  // The number of calls to `attempt` in progress.
  std::vector<Pending> pending_;
};

/// Reads an expression as a type.
Type read_type(const syntax::Node& node, Budget& budget);

}  // namespace consul_sync::hcl
