#include "config/hcl/scope.h"

#include <utility>

#include "config/hcl/environment.h"
#include "config/hcl/expression.h"

namespace consul_sync::hcl {

Scope::Scope(ScopeOptions options)
    : environment_(std::make_shared<Environment>(Environment{std::move(options)})) {}

void Scope::declare(std::string_view group) { environment_->groups.try_emplace(std::string{group}); }

void Scope::define(std::string_view group, std::string_view name, Value value) {
  environment_->groups[std::string{group}][std::string{name}] = {.value = std::move(value)};
}

void Scope::define_lazily(std::string_view group, std::string_view name, const Expression& expression) {
  environment_->groups[std::string{group}][std::string{name}] = {.expression = &expression.node(),
                                                                 .bindings = bindings_};
}

Scope Scope::with(std::string name, Value value) const {
  auto inner = *this;
  inner.bindings_ =
      std::make_shared<const Binding>(Binding{std::move(name), std::move(value), bindings_.get(), bindings_});
  return inner;
}

bool Scope::exhausted() const { return environment_->limit_error.has_value(); }

}  // namespace consul_sync::hcl
