#pragma once

#include <string>
#include <string_view>
#include <vector>

// JSON in the one form that a digest is taken over: keys sorted, no spaces, and no escape that is not needed.
// Digests are stored, so the form is fixed here, where no library's next release can change it.

namespace consul_sync::canonical {

/// One value, already written out.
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
