#include "functions/patterns.h"

#include <algorithm>
#include <charconv>
#include <utility>
#include <vector>

#include "functions/families.h"
#include "hcl/unicode.h"

namespace consul_sync::functions {
namespace {

using Groups = std::vector<re2::StringPiece>;

std::string_view group_text(const RE2& pattern, const Groups& groups, std::string_view name) {
  auto number = groups.size();
  const bool numbered = std::from_chars(name.begin(), name.end(), number).ptr == name.end() &&
                        (name.size() == 1 || name.front() != '0');
  if (!numbered) {
    const auto found = pattern.NamedCapturingGroups().find(std::string{name});
    number = found != pattern.NamedCapturingGroups().end() ? found->second : groups.size();
  }
  return number < groups.size() ? std::string_view{groups[number].data(), groups[number].size()} : "";
}

// Go's rules: `$name` takes as many letters, digits and underscores as it can, and `$$` is a dollar sign.
std::string_view take_replacement_part(std::string_view& rest, const RE2& pattern, const Groups& groups) {
  const auto take = [&](std::size_t count) {
    return std::exchange(rest, rest.substr(count)).substr(0, count);
  };
  if (rest.front() != '$') return take(std::min(rest.find('$'), rest.size()));
  if (rest.starts_with("$$")) return take(2).substr(1);
  const bool braced = rest.starts_with("${");
  const auto after = rest.substr(braced ? 2 : 1);
  const std::string_view name{after.begin(), std::ranges::find_if_not(after, [](char c) {
                                return hcl::unicode::is_ascii_letter(c) || hcl::unicode::is_digit(c) ||
                                       c == '_';
                              })};
  if (name.empty() || (braced && !after.substr(name.size()).starts_with('}'))) return take(1);
  take(name.size() + (braced ? 3 : 1));
  return group_text(pattern, groups, name);
}

}  // namespace

std::unique_ptr<RE2> compile_pattern(Call& call, std::size_t argument, const std::string& pattern) {
  constexpr std::size_t most_memory = 1 << 20;
  // One `\p` class is hundreds of ranges.
  call.budget().spend(
      100 + pattern.size() *
                (pattern.find("\\p") != pattern.npos || pattern.find("\\P") != pattern.npos ? 500 : 4));
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(most_memory);
  auto compiled = std::make_unique<RE2>(pattern, options);
  if (compiled->error_code() == RE2::ErrorPatternTooLarge) {
    call.budget().spend(most_memory);
    call.refuse("the pattern is too large", "repeat less, or use narrower classes");
  }
  if (!compiled->ok()) call.fail(argument, "the pattern is not valid: " + compiled->error().substr(0, 100));
  call.budget().spend(8 * static_cast<std::size_t>(compiled->ProgramSize()));
  return compiled;
}

std::string glob_to_pattern(std::string_view glob) {
  std::string pattern = "(?s)";
  std::size_t open_braces = 0;
  for (std::size_t at = 0; at < glob.size(); ++at) {
    const auto rest = glob.substr(at);
    const bool starts_name = at == 0 || glob[at - 1] == '/';
    if (starts_name && (rest == "**" || rest.starts_with("**/"))) {
      pattern += rest == "**" ? ".*" : "(?:.*/)?";
      at += 2;
    } else if (rest.front() == '*' || rest.front() == '?') {
      pattern += rest.front() == '*' ? "[^/]*" : "[^/]";
    } else if (rest.front() == '[') {
      const auto range_of_characters = rest.substr(0, std::min(rest.find(']'), rest.size()) + 1);
      pattern += range_of_characters;
      at += range_of_characters.size() - 1;
    } else if (rest.front() == '{') {
      pattern += "(?:";
      ++open_braces;
    } else if (open_braces > 0 && rest.front() == ',') {
      pattern += '|';
    } else if (open_braces > 0 && rest.front() == '}') {
      pattern += ')';
      --open_braces;
    } else {
      if (rest.front() == '\\' && rest.size() > 1) ++at;
      pattern += RE2::QuoteMeta(std::string{glob[at]});
    }
  }
  return pattern;
}

Value regex_replace(Call& call) {
  const auto& text = call.string(0);
  const auto& replacement = call.string(2);
  const auto pattern = compile_pattern(call, 1, call.string(1));
  Groups groups(1 + pattern->NumberOfCapturingGroups());
  const auto steps_per_byte = pattern->ProgramSize() * (groups.size() / 8 + 1);
  call.budget().spend(text.size() * steps_per_byte / 4);

  std::string out;
  std::size_t copied = 0;
  for (std::size_t from = 0;
       from <= text.size() && pattern->Match(text, from, text.size(), RE2::UNANCHORED, groups.data(),
                                             static_cast<int>(groups.size()));) {
    // Each search may have read on to the end before settling for a short match.
    call.budget().spend(4 + (text.size() - from) * steps_per_byte / 256 + replacement.size());
    const auto begin = static_cast<std::size_t>(groups[0].data() - text.data());
    const auto end = begin + groups[0].size();
    out.append(text, copied, begin - copied);
    const bool empty_after_a_match = end == copied && begin > 0;
    for (std::string_view rest = replacement; !empty_after_a_match && !rest.empty();) {
      const auto part = take_replacement_part(rest, *pattern, groups);
      call.budget().allocate(part.size());
      out += part;
    }
    copied = end;
    from = std::max(end, from + (from < text.size()
                                     ? hcl::unicode::first_character(std::string_view{text}.substr(from)).size
                                     : 1));
  }
  return checked_text(call, out.append(text, copied), "the result");
}

}  // namespace consul_sync::functions
