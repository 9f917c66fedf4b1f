#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "config/hcl/diagnostic.h"
#include "config/hcl/expression.h"
#include "config/hcl/scope.h"

namespace consul_sync::hcl {

namespace syntax {
struct Body;
}

struct Content;

struct Attribute {
  std::string_view name;
  Range name_range;
  Expression expression;
};

struct BlockSchema {
  std::string_view type;
  std::size_t labels{};
};

/// The attributes and blocks that a reader expects in a body. HCL's JSON form needs a schema, because its
/// syntax does not tell a block from an attribute.
struct Schema {
  enum class Others { refuse, skip };

  /// A name may be listed both here and in `blocks`. In JSON, such a name is read as a block.
  std::vector<std::string_view> attributes{};
  std::vector<BlockSchema> blocks{};
  /// Attributes and blocks that are allowed but not read. A `dynamic` block of such a type is not expanded.
  std::vector<std::string_view> ignored{};
  /// What happens to any other name: `refuse` reports an error, and `skip` lists it in `Content::others`.
  Others others{Others::refuse};
};

struct Name {
  std::string text;
  Range range;
  Secrecy secrecy{};  ///< Of a label that was computed.
};

/// The contents of a file or block, in native syntax or JSON, with the scope for its expressions. A body is
/// cheap to copy, and its `Document` must outlive it. Reading a body evaluates only the `for_each` and
/// `labels` of the `dynamic` blocks that the schema asks for.
class Body {
 public:
  /// A native body, or a JSON object.
  using Syntax = std::variant<const syntax::Body*, const syntax::Node*>;

  Body(Syntax syntax, Scope scope) : syntax_(syntax), scope_(std::move(scope)) {}

  [[nodiscard]] const Scope& scope() const { return scope_; }
  [[nodiscard]] Body in(Scope other) const { return {syntax_, std::move(other)}; }

  /// Returns the attributes and blocks in `schema`, in the order written, with `dynamic` blocks expanded.
  /// Anything that does not match the schema is reported and left out.
  [[nodiscard]] Content content(const Schema& schema, Diagnostics& diagnostics) const;
  /// Returns every attribute, for a body whose names the user chooses, such as `locals`. A block is an error.
  [[nodiscard]] std::vector<Attribute> attributes(Diagnostics& diagnostics) const;
  /// Returns the names of the attributes and blocks, so that a caller can tell what kind of file this is.
  [[nodiscard]] std::vector<Name> names() const;
  /// Returns the schema that accepts a native body as it is written. A `dynamic` block counts as a block of
  /// the type that it makes.
  [[nodiscard]] Schema own_schema() const;

 private:
  Syntax syntax_;
  Scope scope_;
};

struct Block {
  std::string_view type;
  Range range;               ///< The position of the type.
  std::vector<Name> labels;  ///< As many as the schema says.
  Body body;
};

struct Content {
  std::vector<Attribute> attributes;
  std::vector<Block> blocks;
  std::vector<Name> others;

  [[nodiscard]] const Attribute* attribute(std::string_view name) const;
};

}  // namespace consul_sync::hcl
