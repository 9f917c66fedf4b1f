#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace consul_sync::hcl {

/// The type of a value, or a constraint on one. Cheap to copy.
class Type {
 public:
  enum class Kind { any, boolean, number, string, list, set, tuple, map, object };

  Type() = default;  ///< `any`
  static Type boolean() { return Type{Kind::boolean}; }
  static Type number() { return Type{Kind::number}; }
  static Type string() { return Type{Kind::string}; }
  static Type list(Type element) { return collection(Kind::list, std::move(element)); }
  static Type set(Type element) { return collection(Kind::set, std::move(element)); }
  static Type map(Type element) { return collection(Kind::map, std::move(element)); }
  static Type collection(Kind kind, Type element);
  static Type tuple(std::vector<Type> members);
  /// `names` are sorted and distinct, one for each member.
  static Type object(std::vector<std::string> names, std::vector<Type> members);

  [[nodiscard]] Kind kind() const { return kind_; }
  /// The element type of a list, set or map.
  [[nodiscard]] const Type& element() const { return members().front(); }
  /// The member types of a tuple or object.
  [[nodiscard]] std::span<const Type> members() const;
  [[nodiscard]] std::span<const std::string> names() const;

  /// The number of parts in the type, which is the cost of visiting it, and how deeply they nest.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t depth() const;
  [[nodiscard]] bool contains_any() const;

  bool operator==(const Type& other) const;

 private:
  struct Parts;

  explicit Type(Kind kind) : kind_(kind) {}
  Type(Kind kind, std::vector<std::string> names, std::vector<Type> members);

  Kind kind_{Kind::any};
  std::shared_ptr<const Parts> parts_;
};

using Kind = Type::Kind;

constexpr bool is_primitive(Kind kind) {
  return kind == Kind::boolean || kind == Kind::number || kind == Kind::string;
}
constexpr bool is_sequence(Kind kind) {
  return kind == Kind::list || kind == Kind::set || kind == Kind::tuple;
}
constexpr bool is_mapping(Kind kind) { return kind == Kind::map || kind == Kind::object; }

/// Returns the type in HCL syntax, such as `list(string)`.
std::string to_string(const Type& type);

/// Names the kind for a message, such as "a list".
std::string describe(Kind kind);

}  // namespace consul_sync::hcl
