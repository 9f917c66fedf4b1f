#include "model/canonical_json.h"

#include <algorithm>
#include <cstddef>

#include <fmt/format.h>

namespace consul_sync::canonical {
namespace {

std::string escape_of(char c) {
  constexpr std::string_view with_short_escape = "\"\\\b\f\n\r\t";
  constexpr std::string_view short_escapes = "\"\\bfnrt";
  const auto which = with_short_escape.find(c);
  if (which == std::string_view::npos) return fmt::format("\\u{:04x}", int{c});
  return {'\\', short_escapes[which]};
}

void append_quoted(std::string& out, std::string_view text) {
  const auto needs_escape = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  out += '"';
  for (;;) {
    const std::size_t plain = std::ranges::find_if(text, needs_escape) - text.begin();
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    out += escape_of(text[plain]);
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

// A token is a string, an empty array or object, or else one character.
std::size_t first_token_length(std::string_view text) {
  if (text.starts_with("{}") || text.starts_with("[]")) return 2;
  if (text.front() != '"') return 1;
  std::size_t closing = 1;
  while (text[closing] != '"') closing += text[closing] == '\\' ? 2 : 1;
  return closing + 1;
}

}  // namespace

Json string(std::string_view text) {
  Json json;
  json.text.reserve(text.size() + 2);
  append_quoted(json.text, text);
  return json;
}

Json object(std::vector<Member> members) {
  std::ranges::sort(members, {}, &Member::key);
  std::size_t size = 2;
  for (const auto& [key, value] : members) size += key.size() + value.text.size() + 4;
  Json json{"{"};
  json.text.reserve(size);
  for (const auto& [key, value] : members) {
    if (json.text.size() > 1) json.text += ',';
    append_quoted(json.text, key);
    (json.text += ':') += value.text;
  }
  json.text += '}';
  return json;
}

std::string indented(const Json& json) {
  std::string out;
  out.reserve(2 * json.text.size());
  std::size_t depth = 0;
  const auto new_line = [&] { (out += '\n').append(2 * depth, ' '); };
  for (std::string_view rest = json.text; !rest.empty();) {
    const auto token = rest.substr(0, first_token_length(rest));
    rest.remove_prefix(token.size());
    if (token == "}" || token == "]") {
      --depth;
      new_line();
    }
    out += token;
    const bool opens = token == "{" || token == "[";
    if (opens) ++depth;
    if (opens || token == ",") new_line();
    if (token == ":") out += ' ';
  }
  return out;
}

}  // namespace consul_sync::canonical
