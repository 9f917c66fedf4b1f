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

/// An item of a list, and where it was written. One that was computed has the whole expression's range.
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

/// An expression, not yet evaluated, in the scope where it stands. Its `Document` must outlive it.
class Expression {
 public:
  Expression(const syntax::Node& node, Scope scope) : node_(&node), scope_(std::move(scope)) {}

  [[nodiscard]] Range range() const;
  [[nodiscard]] const syntax::Node& node() const { return *node_; }
  [[nodiscard]] const Scope& scope() const { return scope_; }
  [[nodiscard]] Expression in(Scope other) const { return {*node_, std::move(other)}; }

  /// The value, converted to `type`. It may be null.
  [[nodiscard]] Outcome<Value> evaluate(const Type& type = {}) const;
  /// The items of a list, set or tuple, each converted to `element` and perhaps null. Null has none.
  [[nodiscard]] Outcome<std::vector<Item>> items(const Type& element = {}) const;
  /// The entries of a map or object, sorted by key. Null has none.
  [[nodiscard]] Outcome<std::vector<Entry>> entries() const;

  /// The content, if it is a string with nothing to evaluate. Unlike a value, it is not normalised.
  [[nodiscard]] std::optional<std::string_view> as_literal() const;
  /// Nothing unless it is a list that is written item by item, and has that one.
  [[nodiscard]] std::optional<Expression> written_item(std::size_t index) const;

  /// Reads it as a type, such as `map(list(string))`.
  [[nodiscard]] Outcome<Type> as_type() const;
  /// The word, if it is one bare word (in JSON, a string that holds one).
  [[nodiscard]] std::optional<std::string_view> as_keyword() const;

 private:
  const syntax::Node* node_;
  Scope scope_;
};

}  // namespace consul_sync::hcl
