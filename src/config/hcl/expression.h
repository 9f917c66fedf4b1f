#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/hcl/diagnostic.h"
#include "config/hcl/scope.h"
#include "config/hcl/value.h"

namespace consul_sync::hcl {

namespace syntax {
struct Node;
}

/// An item of a list, and its position. If the list was computed, the position is the whole expression.
struct Item {
  Value value;
  Range range;
};

struct Entry {
  std::string key;
  Value value;
  Range key_range;
  Range range;
};

/// An expression that has not been evaluated, with its scope. Its `Document` must outlive it.
class Expression {
 public:
  Expression(const syntax::Node& node, Scope scope) : node_(&node), scope_(std::move(scope)) {}

  [[nodiscard]] Range range() const;
  [[nodiscard]] const syntax::Node& node() const { return *node_; }
  [[nodiscard]] const Scope& scope() const { return scope_; }
  [[nodiscard]] Expression in(Scope other) const { return {*node_, std::move(other)}; }

  /// The value, converted to `type`. It may be null.
  [[nodiscard]] Outcome<Value> evaluate(const Type& type = {}) const;
  /// The items of a list, set or tuple, each converted to `element`. An item may be null. If the whole value
  /// is null, the result is empty.
  [[nodiscard]] Outcome<std::vector<Item>> items(const Type& element = {}) const;
  /// The entries of a map or object, sorted by key. If the value is null, the result is empty.
  [[nodiscard]] Outcome<std::vector<Entry>> entries() const;

  /// The text of a string literal with no interpolation. Unlike an evaluated string, it is not normalised.
  [[nodiscard]] std::optional<std::string_view> as_literal() const;
  /// The item at `index`, if the expression is a list literal with that many items.
  [[nodiscard]] std::optional<Expression> written_item(std::size_t index) const;

  /// Reads the expression as a type, such as `map(list(string))`.
  [[nodiscard]] Outcome<Type> as_type() const;
  /// The identifier, if the expression is just one. In JSON, that is a string which holds an identifier.
  [[nodiscard]] std::optional<std::string_view> as_keyword() const;

 private:
  const syntax::Node* node_;
  Scope scope_;
};

}  // namespace consul_sync::hcl
