#include "config/hcl/unicode.h"
#include "config/hcl/value.h"

namespace consul_sync::hcl {
namespace {

void write_json_string(std::string_view text, std::string& out) {
  constexpr std::string_view special = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  out += '"';
  while (!text.empty()) {
    const auto [code_point, size] = unicode::first_character(text);
    const bool unsafe_in_html = code_point == '<' || code_point == '>' || code_point == '&' ||
                                code_point == 0x2028 || code_point == 0x2029;
    if (code_point >= ' ' && code_point != '"' && code_point != '\\' && !unsafe_in_html) {
      out += text.substr(0, size);
    } else if (const auto index = special.find(text.front()); index != std::string_view::npos) {
      out += {'\\', letters[index]};
    } else {
      out += "\\u";
      for (const int shift : {12, 8, 4, 0}) out += "0123456789abcdef"[(code_point >> shift) & 0xf];
    }
    text.remove_prefix(size);
  }
  out += '"';
}

void write_json(const Value& value, std::string& out) {
  if (value.is_null()) {
    out += "null";
  } else if (value.kind() == Kind::boolean) {
    out += value.as_bool() ? "true" : "false";
  } else if (value.kind() == Kind::number) {
    out += value.as_number().to_string();
  } else if (value.kind() == Kind::string) {
    write_json_string(value.as_string(), out);
  } else {
    const bool keyed = is_mapping(value.kind());
    out += keyed ? '{' : '[';
    for (std::size_t i = 0; i < value.items().size(); ++i) {
      if (i > 0) out += ',';
      if (keyed) {
        write_json_string(value.keys()[i], out);
        out += ':';
      }
      write_json(value.items()[i], out);
    }
    out += keyed ? '}' : ']';
  }
}

void write_sort_key(const Value& value, std::string& out) {
  if (value.is_null()) {
    out += '~';
  } else if (is_primitive(value.kind())) {
    write_json(value, out);
  } else {
    std::string_view brackets = value.kind() == Kind::map ? "{}" : "[]";
    if (value.kind() == Kind::tuple || value.kind() == Kind::object) brackets = "<>";
    out += brackets.front();
    for (std::size_t i = 0; i < value.items().size(); ++i) {
      if (value.kind() == Kind::map) write_json_string(value.keys()[i], out);
      write_sort_key(value.items()[i], out);
      out += ';';
    }
    out += brackets.back();
  }
}

}  // namespace

std::string sort_key(const Value& value) {
  std::string out;
  write_sort_key(value, out);
  return out;
}

std::string to_json(const Value& value) {
  std::string out;
  write_json(value, out);
  return out;
}

}  // namespace consul_sync::hcl
