#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "config/hcl/diagnostic.h"
#include "config/hcl/secrecy.h"
#include "config/hcl/source.h"

namespace consul_sync::hcl {

class Arena;
struct Member;

/// A value with its position, parsed from JSON or HCL1, or made by `EvaluatedBody`. It points into its
/// `DataDocument` or `EvaluatedBody`, which must outlive it.
struct Data {
  enum class Kind { null, boolean, number, string, list, object };

  Kind kind{Kind::null};
  Secrecy secrecy{};  ///< The highest of the value and of anything in it.
  Range range{};
  /// A string's content, `true` or `false`, or a number in decimal.
  std::string_view text{};
  std::span<const Data> items{};
  /// An object's members, in the order written, including repeated keys.
  const Member* first_member{};
  std::size_t member_count{};
  /// Why the value could not be evaluated. Its kind is then `null`.
  const Diagnostic* fault{};

  [[nodiscard]] std::span<const Member> members() const;
  /// The last member with exactly this key.
  [[nodiscard]] const Data* find(std::string_view key) const;
};

struct Member {
  std::string_view key;
  Range key_range;
  Data value;
};

/// Names the kind for a message, such as "a list".
std::string describe(Data::Kind kind);

/// Owns a tree of data and its source. Copies share them.
struct DataDocument {
  Data root;
  std::shared_ptr<const Arena> arena;
};

/// Parses strict JSON. The top-level value may be of any kind.
Outcome<DataDocument> parse_json_data(const SourcePtr& source);

/// Parses HCL version 1, which has no expressions, so `${x}` is plain text. The root is an object. `a { }`
/// means `a = { }`, `a "b" { }` means `a = { b = { } }`, and an unquoted `a.b` is one key.
Outcome<DataDocument> parse_hcl1_data(const SourcePtr& source);

/// Whether the first character other than white space is `{`.
bool looks_like_json(const Source& source);

}  // namespace consul_sync::hcl
