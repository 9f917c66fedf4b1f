#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "config/hcl/number.h"
#include "config/hcl/secrecy.h"
#include "config/hcl/type.h"

namespace consul_sync::hcl {

/// An immutable value that is cheap to copy. An accessor for the wrong kind throws, so check the kind or
/// convert the value first.
class Value {
 public:
  using Items = std::vector<Value>;
  /// Entries may be in any order. If two have the same key, the later one is kept.
  using Entries = std::vector<std::pair<std::string, Value>>;

  Value() = default;  ///< `null`
  static Value null(Type type);
  static Value boolean(bool truth);
  static Value number(Number amount);
  /// `text` is UTF-8. It is normalised (NFC), as every HCL string is.
  static Value string(std::string text);
  static Value tuple(Items items);
  static Value object(Entries entries);
  // Each item must be of the type `element`. A set sorts its items and drops repeats.
  static Value list(Type element, Items items);
  static Value set(Type element, Items items);
  static Value map(Type element, Entries entries);

  /// A null has a kind too: `any`, or what it was converted to.
  [[nodiscard]] Kind kind() const;
  [[nodiscard]] Type type() const;
  /// The element type of a list, set or map. It is `any` for a tuple or object.
  [[nodiscard]] const Type& element_type() const;
  [[nodiscard]] bool is_null() const { return std::holds_alternative<Type>(data_); }

  [[nodiscard]] bool as_bool() const { return std::get<bool>(data_); }
  [[nodiscard]] const Number& as_number() const { return std::get<Number>(data_); }
  [[nodiscard]] const std::string& as_string() const { return *std::get<Text>(data_); }
  /// The items of a sequence, or the values of a mapping in the order of `keys`.
  [[nodiscard]] std::span<const Value> items() const;
  /// The sorted keys of a mapping. A sequence has none.
  [[nodiscard]] std::span<const std::string> keys() const;
  [[nodiscard]] const Value* find(std::string_view key) const;

  /// The total size of a value and everything in it. A shared part counts each time it occurs.
  struct Extent {
    std::size_t values{1};
    std::size_t text_bytes{};
    std::size_t depth{};
  };
  [[nodiscard]] Extent extent() const;

  /// Returns a copy in which the value and everything in it has at least this secrecy.
  [[nodiscard]] Value marked(Secrecy level) const;
  /// The highest secrecy of the value and of anything in it.
  [[nodiscard]] Secrecy secrecy() const;
  /// The secrecy of the value as a whole, which is also that of a mapping's keys.
  [[nodiscard]] Secrecy own_secrecy() const { return secrecy_; }

  /// HCL's `==`: the types must be the same too, except that all nulls are equal.
  bool operator==(const Value& other) const;

 private:
  struct Collection;
  using Text = std::shared_ptr<const std::string>;
  using Shared = std::shared_ptr<const Collection>;
  using Data = std::variant<Type, bool, Number, Text, Shared>;

  explicit Value(Data data) : data_(std::move(data)) {}
  static Value collect(Kind kind, Type element, std::vector<std::string> keys, Items items);
  static Value collect(Kind kind, Type element, Entries entries);

  Data data_;
  Secrecy secrecy_{};
};

/// Names the kind for a message, such as "null" or "a string". It omits the content, which may be a secret.
std::string describe(const Value& value);

/// Compact JSON with sorted keys, as `jsonencode` writes it. Infinity, which JSON lacks, is `+Inf` or `-Inf`.
std::string to_json(const Value& value);

/// The text by which a set orders collections, so that `[10]` comes before `[9]`.
std::string sort_key(const Value& value);

std::vector<Type> types_of(std::span<const Value> values);

/// The index of each distinct value's first occurrence, in the order of a set. All must be of one type.
std::vector<std::size_t> distinct_in_order(std::span<const Value> values);

}  // namespace consul_sync::hcl
