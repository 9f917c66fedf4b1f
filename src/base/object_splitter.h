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
  [[nodiscard]] bool is_whole_list() const { return depth_ == 0 && between_objects_ == "[]"; }
  /// Go writes an empty list that way.
  [[nodiscard]] bool is_null() const { return depth_ == 0 && between_objects_ == "null"; }

 private:
  /// Takes the next character of an object, and returns whether that ends it.
  bool ends_object(char next);

  std::size_t most_bytes_;
  Object current_;
  std::size_t depth_{};
  bool in_string_{};
  bool is_escaped_{};
  std::string between_objects_;  ///< Its start, without commas and white space.
};

}  // namespace consul_sync
