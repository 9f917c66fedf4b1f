#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// These functions write JSON in the form that a digest is taken over: sorted keys, no spaces, and no needless
// escapes. Digests are stored in Consul, so the form must not depend on a library, whose next release could
// change it.

namespace consul_sync::canonical {

/// The text of one JSON value.
struct Json {
  std::string text;
};

struct Member {
  std::string_view key;
  Json value;
};

void append_string(std::string& out, std::string_view text);

/// An object under construction, whose members may come in any order.
class Object {
 public:
  /// Begins a member, and returns the text to which the caller appends the value. The key is not copied.
  std::string& add(std::string_view key);
  [[nodiscard]] bool empty() const { return members_.empty(); }
  void append_to(std::string& out) &&;

 private:
  struct Place {
    std::string_view key;
    std::size_t begin{};
    std::size_t end{};
  };

  std::string text_;  // It holds each key and value, in the order in which they came.
  std::vector<Place> members_;
};

Json string(std::string_view text);
Json object(const std::vector<Member>& members);

template <class Item, class Encode>
Json array(const std::vector<Item>& items, Encode encode) {
  Json json{"["};
  for (const auto& item : items) json.text.append(json.text.size() > 1 ? "," : "").append(encode(item).text);
  json.text += ']';
  return json;
}

/// The same value for people to read, with a line for each item.
std::string indented(const Json& json);

}  // namespace consul_sync::canonical
