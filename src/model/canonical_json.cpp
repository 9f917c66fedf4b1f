#include "model/canonical_json.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include <nlohmann/json.hpp>

#include "model/canonical_number.h"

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

// nlohmann/json only parses. What it would print could change with its next release.
Json canonical_form(const nlohmann::json& value) {
  if (value.is_number_float()) return real_number(value.get<double>());
  Json json;
  if (value.is_string()) {
    Object::append(json.text, value.get_ref<const std::string&>());
  } else if (value.is_array()) {
    std::vector<Json> items;
    std::ranges::transform(value, std::back_inserter(items), canonical_form);
    Object::append(json.text, items);
  } else if (value.is_object()) {
    std::map<std::string, Json> members;
    for (const auto& [key, member] : value.items()) members.emplace(key, canonical_form(member));
    Object::append(json.text, members);
  } else {
    json.text = value.dump();  // An integer, a boolean and null have only one spelling.
  }
  return json;
}

}  // namespace

void Object::append(std::string& out, std::string_view text) {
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

Object& Object::put(Key key, const OpaqueJson& opaque) {
  if (opaque.text.empty()) return *this;
  const auto parsed = nlohmann::json::parse(opaque.text);
  return parsed.empty() ? *this : always(key, canonical_form(parsed));
}

std::size_t Object::begin_member(Key key) {
  // This is enough for most services.
  members_.reserve(12);
  text_.reserve(768);
  const auto begin = text_.size();
  append(text_, key.name);
  text_ += ':';
  return begin;
}

Object& Object::end_member(Key key, std::size_t begin) {
  const auto path_of = [](const Member& member) {
    return std::pair{member.key.within.empty() ? member.key.name : member.key.within, member.key.name};
  };
  const Member added{key, begin, text_.size()};
  members_.insert(std::ranges::upper_bound(members_, path_of(added), {}, path_of), added);
  return *this;
}

void Object::append(std::string& out, const Object& object) {
  out += '{';
  std::string_view inner;  // The name of the inner object that is open.
  for (const auto& member : object.members_) {
    const auto before = std::exchange(inner, member.key.within);
    if (!before.empty() && before != inner) out += '}';
    if (&member != object.members_.data()) out += ',';
    if (!inner.empty() && before != inner) {
      append(out, inner);
      out += ":{";
    }
    out.append(object.text_, member.begin, member.end - member.begin);
  }
  out += inner.empty() ? "}" : "}}";
}

// The default weights are not zero, so a weight of zero must be sent.
void Object::append(std::string& out, const Weights& weights) {
  Object both;
  field_table::for_each_row<Weights>([&](const auto& row) { both.always(row.key, weights.*row.member); });
  append(out, both);
}

std::string Object::text() const {
  std::string out;
  out.reserve(text_.size() + members_.size() + 2);
  append(out, *this);
  return out;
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
