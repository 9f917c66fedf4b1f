#pragma once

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

Json string(std::string_view text);
Json object(std::vector<Member> members);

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
