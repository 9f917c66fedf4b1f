#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "config/hcl/diagnostic.h"
#include "config/hcl/value.h"

namespace consul_sync::hcl {

class Expression;
struct FunctionTable;
struct Environment;
struct Binding;

struct ScopeOptions {
  /// Must outlive the scope. With none, a call is an error.
  const FunctionTable* functions{};
  /// The folder in which functions look for a relative path. If empty, they may not read files.
  std::string directory{};
  /// Gives a value to a reference whose first name is not defined, from its text, such as `attr.kernel.name`.
  /// Alone in `${ }` it comes with the spaces around it. Without this, such a reference is an error.
  std::function<Value(std::string_view reference)> on_undefined{};
  /// Told of each file or folder that a function looks at, even a missing one.
  std::function<void(const std::string& path)> on_file{};
};

/// The names that an expression sees. A cheap handle: copies, and scopes made by `with`, share their
/// definitions and one budget of work (bounds.h). For one thread at a time.
class Scope {
 public:
  explicit Scope(ScopeOptions options = {});

  /// Makes `group` known though it may stay empty, so that `group.x` is an error and not an undefined
  /// reference.
  void declare(std::string_view group);
  /// Defines or replaces `group.name`, as in `var.region`.
  void define(std::string_view group, std::string_view name, Value value);
  /// The same, but evaluated in this scope when first needed, so definitions may come in any order and one
  /// that nothing needs cannot fail. A cycle is an error that names its members.
  void define_lazily(std::string_view group, std::string_view name, const Expression& expression);

  /// This scope and one more name, which hides any other of its spelling.
  [[nodiscard]] Scope with(std::string name, Value value) const;

  /// Whether a limit was reached. From then on every evaluation gives that same error.
  [[nodiscard]] bool exhausted() const;

 private:
  friend class Evaluator;

  std::shared_ptr<Environment> environment_;
  std::shared_ptr<const Binding> bindings_;
};

}  // namespace consul_sync::hcl
