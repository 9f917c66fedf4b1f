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

/// What a reader wants of a body. HCL's JSON form cannot be read without it.
struct Schema {
  enum class Others { refuse, skip };

  /// A name may be both here and in `blocks`. In JSON it is then a block.
  std::vector<std::string_view> attributes{};
  std::vector<BlockSchema> blocks{};
  /// Attributes and blocks that are allowed but never looked at, not even to expand a `dynamic`.
  std::vector<std::string_view> ignored{};
  /// Any other name is an error with "did you mean", or is listed in `Content::others`.
  Others others{Others::refuse};
};

struct Name {
  std::string text;
  Range range;
};

/// The inside of a file or block, in native syntax or JSON, in the scope where it stands. Cheap to copy.
/// Its `Document` must outlive it. Reading a body evaluates nothing but the head of each wanted `dynamic`
/// block.
class Body {
 public:
  /// A native body, or a JSON object.
  using Syntax = std::variant<const syntax::Body*, const syntax::Node*>;

  Body(Syntax syntax, Scope scope) : syntax_(syntax), scope_(std::move(scope)) {}

  [[nodiscard]] const Scope& scope() const { return scope_; }
  [[nodiscard]] Body in(Scope other) const { return {syntax_, std::move(other)}; }

  /// What `schema` asks for, in the order written, with `dynamic` blocks expanded in their place.
  /// What does not fit is reported and left out.
  [[nodiscard]] Content content(const Schema& schema, Diagnostics& diagnostics) const;
  /// For a body whose names are the user's own, such as `locals`. A block in it is an error.
  [[nodiscard]] std::vector<Attribute> attributes(Diagnostics& diagnostics) const;
  /// The names of its attributes and blocks as written, to tell what kind of file this is.
  [[nodiscard]] std::vector<Name> names() const;

 private:
  Syntax syntax_;
  Scope scope_;
};

struct Block {
  std::string_view type;
  Range range;               ///< Of the type.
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
