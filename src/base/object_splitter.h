#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace consul_sync {

/// Splits a JSON list or a stream of JSON objects into the objects, as its text arrives, so that the whole is
/// never held.
class ObjectSplitter {
 public:
  explicit ObjectSplitter(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  struct Object {
    std::string text{};
    bool is_cut{};  ///< The text is only the first `most_bytes`.
  };

  /// Returns the objects that end in this piece.
  std::vector<Object> add(std::string_view piece);

  /// Whether the text so far is one whole list that holds nothing but objects.
  [[nodiscard]] bool is_whole_list() const { return position_.depth == 0 && between_objects_ == "[]"; }
  /// Go writes an empty list that way.
  [[nodiscard]] bool is_null() const { return position_.depth == 0 && between_objects_ == "null"; }

 private:
  struct Position {
    std::size_t depth{};
    bool in_string{};
    bool is_escaped{};
  };

  /// Returns how much of the piece belongs to the present object.
  std::size_t scan_object(std::string_view piece);

  std::size_t most_bytes_;
  Object current_;
  Position position_;
  std::string between_objects_;  ///< Its start, without commas and white space.
};

}  // namespace consul_sync
