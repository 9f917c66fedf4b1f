#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace consul_sync::docker {

/// Splits a JSON list or a stream of JSON objects into the objects, as its text arrives. The engine's list
/// and its events hold each container's labels, so one container could otherwise make them too large to read.
class ObjectSplitter {
 public:
  static constexpr std::size_t most_bytes = std::size_t{1} << 20;

  struct Object {
    std::string text{};
    bool is_cut{};  ///< The text is only the first `most_bytes`.

    /// Returns the container's ID from the start of the text, for an object that cannot be parsed.
    [[nodiscard]] std::string container_id() const;
  };

  /// Returns the objects that end in this piece.
  std::vector<Object> add(std::string_view piece);

  /// Whether the text so far is one whole list that holds nothing but objects.
  [[nodiscard]] bool is_whole_list() const { return depth_ == 0 && between_objects_ == "[]"; }

 private:
  /// Takes the next character of an object, and returns whether that ends it.
  bool ends_object(char next);

  Object current_;
  std::size_t depth_{};
  bool in_string_{};
  bool is_escaped_{};
  std::string between_objects_;  ///< Its start, without commas and white space.
};

}  // namespace consul_sync::docker
