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
  /// The table must outlive the scope. If it is null, any function call is an error.
  const FunctionTable* functions{};
  /// The folder in which functions look for a relative path. If empty, they may not read files.
  std::string directory{};
  /// Supplies the value of a reference whose first name is not defined, such as `attr.kernel.name`. It
  /// receives the reference's text, including the surrounding spaces if the reference is alone in `${ }`. If
  /// this is unset, such a reference is an error.
  std::function<Value(std::string_view reference)> on_undefined{};
  /// Called with each file or folder that a function looks at, even one that does not exist.
  std::function<void(const std::string& path)> on_file{};
  /// Called when a file or folder cannot be read for a reason other than its absence, so that the caller can
  /// try again later.
  std::function<void()> on_unreadable{};
  /// If set, what functions read from a file has `Secrecy::from_file`, and is passed to this.
  std::function<void(const std::string& text)> on_file_text{};
};

/// The names that an expression can refer to. A scope is a cheap handle: its copies, and scopes made by
/// `with`, share their definitions and one `Budget`. It is not thread-safe.
class Scope {
 public:
  explicit Scope(ScopeOptions options = {});

  /// Declares `group` even if it has no members, so that `group.x` is an error instead of being passed to
  /// `on_undefined`.
  void declare(std::string_view group);
  /// Defines or replaces `group.name`, as in `var.region`.
  void define(std::string_view group, std::string_view name, Value value);
  /// Like `define`, but the expression is evaluated in this scope on first use. Definitions may therefore
  /// come in any order, and an unused one cannot fail. A cycle is an error that lists its members.
  void define_lazily(std::string_view group, std::string_view name, const Expression& expression);

  /// Returns this scope with one more variable, which hides any outer one of the same name.
  [[nodiscard]] Scope with(std::string name, Value value) const;

  /// Whether a limit was reached. From then on every evaluation gives that same error.
  [[nodiscard]] bool exhausted() const;

 private:
  friend class Evaluator;

  std::shared_ptr<Environment> environment_;
  std::shared_ptr<const Binding> bindings_;
};

}  // namespace consul_sync::hcl
