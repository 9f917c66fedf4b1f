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

/// One name of a `for` or a `dynamic` block, in a chain from the innermost outwards.
struct Binding {
  std::string name;
  Value value;
  const Binding* outer{};
  std::shared_ptr<const Binding> keeps_outer{};
};

/// A value, or the expression that will give it.
struct Definition {
  std::optional<Value> value{};
  const syntax::Node* expression{};
  std::shared_ptr<const Binding> bindings{};
};

/// What all the scopes that stem from one root share.
struct Environment {
  using Group = std::map<std::string, Definition, std::less<>>;

  ScopeOptions options;
  std::map<std::string, Group, std::less<>> groups{};
  Budget budget{};
  std::optional<Diagnostic> exhaustion{};
};

}  // namespace consul_sync::hcl
