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
    read,      ///< Evaluated, and charged to the budget in full.
    touched,   ///< Evaluated; the function takes a part and charges for anything more.
    deferred,  ///< Left to the function.
  };

  std::string_view name;
  std::size_t fewest;
  std::size_t most;
  Value (*run)(Call&);
  Arguments arguments{Arguments::read};
};

struct FunctionTable {
  /// Sorted by name.
  std::span<const Function> functions;
};

/// What a function sees of one call. An argument that is not what is asked for throws a `Failure` that points
/// at it.
class Call {
 public:
  Call(Evaluator& evaluator, const Binding* bindings, const syntax::Call& syntax, Value::Items arguments);

  [[nodiscard]] std::size_t size() const { return arguments_.size(); }
  [[nodiscard]] std::span<const Value> arguments() const { return arguments_; }
  [[nodiscard]] const Value& nullable(std::size_t index) const { return arguments_[index]; }
  /// Not null, and converted to `type`.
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

  // For deferred arguments.
  void evaluate(std::size_t index);  ///< Makes it available to the above.
  std::optional<Value> attempt(std::size_t index);
  Type type(std::size_t index);

  Budget& budget();
  [[nodiscard]] const ScopeOptions& options() const;

  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail(std::size_t index, std::string_view message) const;
  /// Fails where the reference implementation would not, so that `try` and `can` must not hide it.
  [[noreturn]] void refuse(std::string_view message, std::string hint) const;

 private:
  const Value& require(std::size_t index, bool fits, std::string_view wanted) const;

  Evaluator& evaluator_;
  const Binding* bindings_;
  const syntax::Call& syntax_;
  Value::Items arguments_;
};

}  // namespace consul_sync::hcl
