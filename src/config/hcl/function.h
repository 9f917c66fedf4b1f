#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "config/hcl/budget.h"
#include "config/hcl/scope.h"
#include "config/hcl/value.h"

namespace consul_sync::hcl {

namespace syntax {
struct Call;
}
struct Binding;
class Call;
class Evaluator;

struct Function {
  static constexpr std::size_t many = std::numeric_limits<std::size_t>::max();

  enum class Arguments {
    read_whole,    ///< They are evaluated, and their whole size is charged to the budget.
    read_in_part,  ///< They are evaluated, and the function charges for the parts that it reads.
    unevaluated,   ///< The function decides which to evaluate.
  };

  enum class Items {
    mixed,  ///< Any part of the result may be computed from any item of the arguments.
    kept,   ///< The result holds no item of the arguments, or holds it unchanged, and so with its secrecy.
  };

  std::string_view name;
  std::size_t min_arguments;
  std::size_t max_arguments;
  Value (*run)(Call&);
  Arguments arguments{Arguments::read_whole};
  Items items{Items::mixed};
};

struct FunctionTable {
  /// Sorted by name.
  std::span<const Function> functions;
};

/// Gives a function access to the arguments of one call. If an argument is not of the requested type, the
/// accessor throws a `Failure` that points at that argument.
class Call {
 public:
  Call(Evaluator& evaluator, const Binding* bindings, const syntax::Call& syntax, Value::Items arguments);

  [[nodiscard]] std::size_t size() const { return arguments_.size(); }
  [[nodiscard]] std::span<const Value> arguments() const { return arguments_; }
  [[nodiscard]] const Value& nullable(std::size_t index) const { return arguments_[index]; }
  /// The argument converted to `type`. Null is an error.
  const Value& value(std::size_t index, const Type& type = {});
  const std::string& string(std::size_t index) { return value(index, Type::string()).as_string(); }
  const Number& number(std::size_t index) { return value(index, Type::number()).as_number(); }
  std::int64_t integer(std::size_t index);
  /// A list of strings, none of them null.
  std::span<const Value> strings(std::size_t index);
  /// A list or tuple.
  const Value& ordered(std::size_t index) const;
  /// A list, tuple or set.
  const Value& sequence(std::size_t index) const;
  const Value& mapping(std::size_t index) const;

  // These are for functions whose arguments are `unevaluated`.
  void evaluate(std::size_t index);  ///< Makes the argument available to the accessors above.
  std::optional<Value> attempt(std::size_t index);
  Type type(std::size_t index);

  Budget& budget();
  [[nodiscard]] const ScopeOptions& options() const;

  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail(std::size_t index, std::string_view message) const;
  /// Fails in a way that `try` and `can` do not catch. Use it where Nomad would succeed, because their
  /// fallback value would then differ from Nomad's result without any message.
  [[noreturn]] void fail_uncatchably(std::string_view message, std::string hint) const;

 private:
  const Value& require(std::size_t index, bool fits, std::string_view wanted) const;

  Evaluator& evaluator_;
  const Binding* bindings_;
  const syntax::Call& syntax_;
  Value::Items arguments_;
};

}  // namespace consul_sync::hcl
