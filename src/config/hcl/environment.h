#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "config/hcl/budget.h"
#include "config/hcl/diagnostic.h"
#include "config/hcl/scope.h"
#include "config/hcl/syntax.h"

namespace consul_sync::hcl {

/// A variable of a `for` or a `dynamic` block. Bindings form a list from the innermost to the outermost.
struct Binding {
  std::string name;
  Value value;
  const Binding* outer{};
  std::shared_ptr<const Binding> outer_owner{};  ///< Keeps `outer` alive, unless that is on the stack.
};

/// A named value such as `local.x`: either the value, or the expression to evaluate on first use.
struct Definition {
  std::optional<Value> value{};
  const syntax::Node* expression{};
  std::shared_ptr<const Binding> bindings{};
};

/// The state shared by a root `Scope` and all scopes derived from it.
struct Environment {
  using Group = std::map<std::string, Definition, std::less<>>;

  ScopeOptions options;
  std::map<std::string, Group, std::less<>> groups{};
  Budget budget{};
  std::optional<Diagnostic> limit_error{};  ///< Set once a limit has been exceeded.
};

}  // namespace consul_sync::hcl
