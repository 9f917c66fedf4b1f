#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "config/hcl/source.h"

/// The syntax tree, which is stored in an `Arena`. A chain of operators, or of `.name` and `[key]` steps, is
/// stored as a list, so the tree is only as deep as the text is nested. The larger forms are held by pointer
/// to keep `Node` small.
namespace consul_sync::hcl::syntax {

struct Node;
struct Pair;
struct Traversal;
struct Call;
struct Operations;
struct Conditional;
struct For;
struct JsonTemplate;
struct Invalid;

enum class Operator {
  logical_or,
  logical_and,
  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  add,
  subtract,
  multiply,
  divide,
  modulo,
};

struct Null {};
struct Boolean {
  bool truth;
};
struct Numeral {
  std::string_view digits;
};
struct Text {
  std::string_view content;
};
/// A JSON string. Unlike `Text`, it can also be a keyword, a type, or the name of an attribute or block.
struct JsonText {
  std::string_view content;
};
struct Template {
  std::span<const Node> parts;
};
struct Reference {
  std::string_view name;
};
struct Tuple {
  std::span<const Node> items;
};
struct Object {
  std::span<const Pair> pairs;
};
/// `(x)`, or `"${x}"`, which is not converted to a string.
struct Wrapped {
  const Node* inner;
};
struct Negate {
  const Node* operand;
};
struct Not {
  const Node* operand;
};

struct Node {
  Range range;
  std::variant<Null, Boolean, Numeral, Text, JsonText, Template, Reference, Tuple, Object, Wrapped, Negate,
               Not, const Traversal*, const Call*, const Operations*, const Conditional*, const For*,
               const JsonTemplate*, const Invalid*>
      form;

  template <class Form>
  [[nodiscard]] const Form* as() const {
    return std::get_if<Form>(&form);
  }

  template <class Form>
  [[nodiscard]] const Form* as_boxed() const {
    const auto* box = std::get_if<const Form*>(&form);
    return box != nullptr ? *box : nullptr;
  }
};

struct Pair {
  Node key;
  Node value;
};

struct Step {
  enum class Kind {
    attribute,        ///< `.name`
    dotted_index,     ///< `.0`
    index,            ///< `[key]`
    attribute_splat,  ///< `.*`, which takes the dotted steps after it
    full_splat,       ///< `[*]`, which takes all the steps after it
  };

  Kind kind;
  Range range;
  /// A `Text` for an attribute; nothing for a splat.
  Node key{};

  [[nodiscard]] bool is_splat() const { return kind == Kind::attribute_splat || kind == Kind::full_splat; }
};

struct Traversal {
  Node source;
  std::span<const Step> steps;
  /// The number of leading steps whose keys are literals, and the source text up to the last of them.
  std::size_t fixed_steps;
  std::string_view fixed_text;
};

struct Call {
  std::string_view name;
  Range name_range;
  std::span<const Node> arguments;
  bool expands_last;
};

struct Operand {
  Operator joined_by;
  Node node;
};

/// A chain of binary operators, applied from left to right. Operators of higher precedence are nested inside
/// an operand.
struct Operations {
  Node first;
  std::span<const Operand> rest;
};

struct Conditional {
  Node condition;
  Node if_true;
  Node if_false;
};

struct For {
  enum class Makes { tuple, object, groups, text };

  Makes makes{};
  std::string_view key_name{};  ///< May be empty.
  std::string_view value_name{};
  Node collection{};
  Node key{};
  Node value{};
  const Node* condition{};
};

struct JsonTemplate {
  std::string_view content;
  Node parsed;
};

/// An error that is reported only if the expression is evaluated.
struct Invalid {
  Range range;
  std::string_view message;
  std::string_view hint;
};

struct Attribute {
  std::string_view name;
  Range name_range;
  Node value;
};

struct Label {
  std::string_view text;
  Range range;
};

struct Block;

struct Body {
  std::span<const Attribute> attributes;
  std::span<const Block> blocks;
};

struct Block {
  std::string_view type;
  Range range;
  std::span<const Label> labels;
  Body body;
};

/// The content of a JSON string as written, template or not.
inline std::optional<std::string_view> json_string(const Node& node) {
  if (const auto* text = node.as<JsonText>()) return text->content;
  if (const auto* text = node.as_boxed<JsonTemplate>()) return text->content;
  return std::nullopt;
}

}  // namespace consul_sync::hcl::syntax
