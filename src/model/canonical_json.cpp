#include "model/canonical_json.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include <fmt/format.h>

namespace consul_sync::canonical {
namespace {

constexpr auto escaped = [] {
  std::array<bool, 256> by_byte{};
  for (std::size_t c = 0; c < by_byte.size(); ++c) by_byte[c] = c < ' ' || c == '"' || c == '\\';
  return by_byte;
}();

std::string escape_of(char c) {
  constexpr std::string_view with_short_escape = "\"\\\b\f\n\r\t";
  constexpr std::string_view short_escapes = "\"\\bfnrt";
  const auto which = with_short_escape.find(c);
  if (which == std::string_view::npos) return fmt::format("\\u{:04x}", int{c});
  return {'\\', short_escapes[which]};
}

/// Returns the length of the string, number, word or empty collection with which the text begins, or 0.
std::size_t scalar_length(std::string_view text) {
  if (text.starts_with("{}") || text.starts_with("[]")) return 2;
  if (text.front() != '"') return std::min(text.find_first_of("{}[],:"), text.size());
  std::size_t closing = 1;
  while (text[closing] != '"') closing += text[closing] == '\\' ? 2 : 1;
  return closing + 1;
}

}  // namespace

void append_string(std::string& out, std::string_view text) {
  const auto needs_escape = [](unsigned char c) { return escaped[c]; };
  out += '"';
  for (;;) {
    const std::size_t plain = std::find_if(text.begin(), text.end(), needs_escape) - text.begin();
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    out += escape_of(text[plain]);
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

std::string& Object::add(std::string_view key) {
  if (members_.empty()) {
    // This is enough for most services.
    members_.reserve(12);
    text_.reserve(768);
  } else {
    members_.back().end = text_.size();
  }
  members_.push_back({key, text_.size()});
  append_string(text_, key);
  return text_ += ':';
}

void Object::append_to(std::string& out) && {
  if (!members_.empty()) members_.back().end = text_.size();
  std::ranges::sort(members_, {}, &Place::key);
  out.reserve(out.size() + text_.size() + members_.size() + 2);
  out += '{';
  for (const auto& member : members_) {
    if (&member != members_.data()) out += ',';
    out.append(text_.data() + member.begin, member.end - member.begin);
  }
  out += '}';
}

Json string(std::string_view text) {
  Json json;
  json.text.reserve(text.size() + 2);
  append_string(json.text, text);
  return json;
}

Json object(const std::vector<Member>& members) {
  Object all;
  for (const auto& [key, value] : members) all.add(key) += value.text;
  Json json;
  std::move(all).append_to(json.text);
  return json;
}

std::string indented(const Json& json) {
  std::string out;
  out.reserve(2 * json.text.size());
  std::size_t depth = 0;
  const auto new_line = [&] { (out += '\n').append(2 * depth, ' '); };
  for (std::string_view rest = json.text; !rest.empty();) {
    const char next = rest.front();
    const auto scalar = next == ',' || next == ':' ? 0 : scalar_length(rest);
    if (scalar > 0) {
      out += rest.substr(0, scalar);
    } else if (next == ':') {
      out += ": ";
    } else if (next == '}' || next == ']') {
      --depth;
      new_line();
      out += next;
    } else {
      if (next != ',') ++depth;
      out += next;
      new_line();
    }
    rest.remove_prefix(std::max<std::size_t>(scalar, 1));
  }
  return out;
}

}  // namespace consul_sync::canonical
