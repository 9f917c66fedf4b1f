#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "config/hcl/diagnostic.h"
#include "config/hcl/source.h"

namespace consul_sync::hcl {

class Arena;
struct Member;

/// Plain data with positions, from JSON or HCL1: nothing in it is evaluated. A view into its `DataDocument`.
struct Data {
  enum class Kind { null, boolean, number, string, list, object };

  Kind kind{Kind::null};
  Range range{};
  /// A string's content, `true` or `false`, or a number in decimal.
  std::string_view text{};
  std::span<const Data> items{};
  /// In the order written, repeated keys included.
  const Member* first_member{};
  std::size_t member_count{};

  [[nodiscard]] std::span<const Member> members() const;
  /// The last member with exactly this key.
  [[nodiscard]] const Data* find(std::string_view key) const;
};

struct Member {
  std::string_view key;
  Range key_range;
  Data value;
};

/// For messages: "a list".
std::string describe(Data::Kind kind);

/// Owns a tree of data and its source. Copies share them.
struct DataDocument {
  Data root;
  std::shared_ptr<const Arena> arena;
};

/// Strict JSON, of any kind at the top.
Outcome<DataDocument> parse_json_data(const SourcePtr& source);

/// HCL's first version, which has no expressions: `${x}` is text. The root is an object.
/// `a { }` is `a = { }`, `a "b" { }` is `a = { b = { } }`, and an unquoted `a.b` is one key.
Outcome<DataDocument> parse_hcl1_data(const SourcePtr& source);

/// Whether the first character other than white space is `{`.
bool looks_like_json(const Source& source);

}  // namespace consul_sync::hcl
