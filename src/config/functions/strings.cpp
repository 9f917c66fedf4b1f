#include <algorithm>
#include <cstring>
#include <set>
#include <utility>
#include <vector>

#include <utf8proc.h>

#include "config/functions/families.h"
#include "config/hcl/unicode.h"

namespace consul_sync::functions {
namespace {

namespace unicode = hcl::unicode;

// Returns a string argument and charges one step per byte, for functions that visit every character.
const std::string& string_charged_per_byte(Call& call, std::size_t argument) {
  const auto& text = call.string(argument);
  call.budget().spend(text.size());
  return text;
}

template <class Change>
Value change_characters(Call& call, Change change) {
  std::string out;
  for (const auto character : unicode::characters(string_charged_per_byte(call, 0))) {
    out += unicode::encode(change(unicode::first_character(character).code_point));
  }
  return call.budget().text(std::move(out));
}

// utf8proc maps the German sharp s to a capital letter, but Go leaves it unchanged.
bool is_sharp_s(std::int32_t code_point) { return code_point == 0xdf; }

bool separates_words(std::int32_t code_point) {
  if (code_point >= 0x80) return unicode::is_space(code_point);
  const auto byte = static_cast<char>(code_point);
  return !unicode::is_ascii_alphanumeric(byte) && byte != '_';
}

// Splits `text` at each separator. An empty separator splits it into characters.
std::vector<std::string_view> pieces_between(Call& call, std::string_view text, std::string_view separator) {
  if (separator.empty()) {
    call.budget().spend(text.size());
    return unicode::characters(text);
  }
  std::vector<std::string_view> pieces;
  // memmem takes linear time, which std::string_view::find does not promise.
  while (const auto* found = ::memmem(text.data(), text.size(), separator.data(), separator.size())) {
    call.budget().spend(2);
    pieces.push_back(text.substr(0, static_cast<const char*>(found) - text.data()));
    text.remove_prefix(pieces.back().size() + separator.size());
  }
  pieces.push_back(text);
  return pieces;
}

Value joined(Call& call, const std::vector<std::string_view>& pieces, std::string_view separator) {
  if (!pieces.empty()) call.budget().allocate(pieces.size() - 1, separator.size());
  std::string out;
  for (const auto& piece : pieces) {
    if (&piece != pieces.data()) out += separator;
    out += piece;
  }
  return call.budget().text(std::move(out));
}

}  // namespace

Value lower(Call& call) { return change_characters(call, utf8proc_tolower); }

Value upper(Call& call) {
  return change_characters(
      call, [](std::int32_t letter) { return is_sharp_s(letter) ? letter : utf8proc_toupper(letter); });
}

Value title(Call& call) {
  return change_characters(call, [previous = std::int32_t{' '}](std::int32_t letter) mutable {
    return separates_words(std::exchange(previous, letter)) && !is_sharp_s(letter) ? utf8proc_totitle(letter)
                                                                                   : letter;
  });
}

Value chomp(Call& call) {
  const auto& text = call.string(0);
  return call.budget().text(text.substr(0, text.find_last_not_of("\r\n") + 1));
}

Value indent(Call& call) {
  const auto spaces = call.integer(0);
  if (spaces < 0) call.fail(0, "the number of spaces cannot be negative");
  call.budget().allocate(spaces);
  return joined(call, pieces_between(call, call.string(1), "\n"), '\n' + std::string(spaces, ' '));
}

Value join(Call& call) {
  std::vector<std::string_view> pieces;
  for (std::size_t i = 1; i < call.size(); ++i) {
    for (const auto& item : call.strings(i)) pieces.emplace_back(item.as_string());
  }
  return joined(call, pieces, call.string(0));
}

Value replace(Call& call) {
  auto pieces = pieces_between(call, call.string(0), call.string(1));
  if (call.string(1).empty()) {
    pieces.emplace(pieces.begin());
    pieces.emplace_back();
  }
  return joined(call, pieces, call.string(2));
}

Value split(Call& call) {
  const auto pieces = pieces_between(call, call.string(1), call.string(0));
  call.budget().allocate(pieces.size(), sizeof(Value) + sizeof(std::string));
  Value::Items items;
  items.reserve(pieces.size());
  for (const auto piece : pieces) items.push_back(call.budget().text(std::string{piece}));
  return Value::list(Type::string(), std::move(items));
}

Value reverse(Call& call) {
  auto clusters = unicode::graphemes(string_charged_per_byte(call, 0));
  std::ranges::reverse(clusters);
  return joined(call, clusters, "");
}

Value strlen(Call& call) {
  return Value::number(Number{std::ssize(unicode::graphemes(string_charged_per_byte(call, 0)))});
}

// A negative offset counts from the end; a negative length takes the rest, and so does 0 with a negative
// offset.
Value substr(Call& call) {
  const auto clusters = unicode::graphemes(string_charged_per_byte(call, 0));
  const auto size = std::ssize(clusters);
  const auto offset = call.integer(1);
  const auto wanted = call.integer(2);
  const auto start = std::clamp<std::int64_t>(offset < 0 ? offset + size : offset, 0, size);
  const auto count =
      wanted < 0 || (wanted == 0 && offset < 0) ? size - start : std::min(wanted, size - start);
  return joined(call, {clusters.begin() + start, clusters.begin() + start + count}, "");
}

Value trim(Call& call) {
  const auto unwanted = unicode::characters(string_charged_per_byte(call, 1));
  const std::set<std::string_view> cut{unwanted.begin(), unwanted.end()};
  auto kept = unicode::characters(string_charged_per_byte(call, 0));
  while (!kept.empty() && cut.contains(kept.back())) kept.pop_back();
  kept.erase(kept.begin(),
             std::ranges::find_if(kept, [&](auto character) { return !cut.contains(character); }));
  return joined(call, kept, "");
}

Value trimprefix(Call& call) {
  const auto& text = call.string(0);
  return text.starts_with(call.string(1)) ? call.budget().text(text.substr(call.string(1).size()))
                                          : call.value(0);
}

Value trimsuffix(Call& call) {
  const auto& text = call.string(0);
  return text.ends_with(call.string(1))
             ? call.budget().text(text.substr(0, text.size() - call.string(1).size()))
             : call.value(0);
}

Value trimspace(Call& call) { return call.budget().text(std::string{unicode::trim(call.string(0))}); }

}  // namespace consul_sync::functions
