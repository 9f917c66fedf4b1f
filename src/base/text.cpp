#include "base/text.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>

#include <fmt/format.h>
#include <utf8proc.h>

namespace consul_sync {
namespace {

struct Character {
  std::string_view bytes;
  std::int32_t code_point;  // Negative for a byte that is not UTF-8.
};

Character take_character(std::string_view& text) {
  std::int32_t code_point = -1;
  const auto length =
      utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code_point);
  const auto bytes = text.substr(0, std::max<utf8proc_ssize_t>(length, 1));
  text.remove_prefix(bytes.size());
  return {bytes, code_point};
}

// True for control characters, line and paragraph separators, and overrides of the text's direction.
bool disturbs_a_terminal(std::int32_t code_point) {
  return utf8proc_category(code_point) == UTF8PROC_CATEGORY_CC ||
         (code_point >= 0x2028 && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
}

std::string with_escapes(std::string_view text, std::string_view also_escaped) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const auto [bytes, code_point] = take_character(text);
    if (code_point >= 0 && !disturbs_a_terminal(code_point)) {
      if (also_escaped.find(bytes) != std::string_view::npos) out += '\\';
      out += bytes;
    } else if (bytes == "\n") {
      out += "\\n";
    } else if (bytes == "\t") {
      out += "\\t";
    } else if (bytes.size() == 1) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    } else {
      out += fmt::format("\\u{:04x}", code_point);
    }
  }
  return out;
}

}  // namespace

std::string printable(std::string_view text) { return with_escapes(text, ""); }

std::string in_quotes(std::string_view text) { return '"' + with_escapes(text, R"("\)") + '"'; }

bool is_ascii(std::string_view text) {
  return std::reduce(text.begin(), text.end(), 0, std::bit_or{}) >> 7 == 0;
}

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (!text.empty()) {
    if (take_character(text).code_point < 0) return false;
  }
  return true;
}

bool is_printable(std::string_view text) {
  while (!text.empty()) {
    const auto code_point = take_character(text).code_point;
    if (code_point < 0) return false;
    // utf8proc numbers the categories of letters, marks, numbers, punctuation and symbols consecutively.
    const auto category = utf8proc_category(code_point);
    if (code_point != ' ' && (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_SO))
      return false;
  }
  return true;
}

std::string lowercase(std::string_view ascii) {
  std::string out{ascii};
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

std::optional<bool> parse_boolean(std::string_view text) {
  const auto word = lowercase(text);
  if (word == "true" || word == "t" || word == "1") return true;
  return word == "false" || word == "f" || word == "0" ? std::optional{false} : std::nullopt;
}

}  // namespace consul_sync
