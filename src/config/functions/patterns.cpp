#include "config/functions/patterns.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "config/functions/families.h"
#include "config/hcl/unicode.h"

namespace consul_sync::functions {
namespace {

using Groups = std::vector<re2::StringPiece>;

std::string_view take_front(std::string_view& rest, std::size_t count) {
  const auto taken = rest.substr(0, count);
  rest.remove_prefix(taken.size());
  return taken;
}

std::string take_glob_part(std::string_view& rest, std::size_t& open_braces) {
  if (rest.front() == '[') return std::string{take_front(rest, std::min(rest.find(']'), rest.size()) + 1)};
  auto next = take_front(rest, 1);
  if (next == "*") return "[^/]*";
  if (next == "?") return "[^/]";
  if (next == "," && open_braces > 0) return "|";
  if (next == "{") {
    ++open_braces;
    return "(?:";
  }
  if (next == "}" && open_braces > 0) {
    --open_braces;
    return ")";
  }
  if (next == "\\") next = take_front(rest, 1);
  return RE2::QuoteMeta(std::string{next});
}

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
  if (rest.front() != '$') return take_front(rest, std::min(rest.find('$'), rest.size()));
  if (rest.starts_with("$$")) return take_front(rest, 2).substr(1);
  const bool braced = rest.starts_with("${");
  const auto after = rest.substr(braced ? 2 : 1);
  const std::string_view name{after.begin(), std::ranges::find_if_not(after, [](char c) {
                                return hcl::unicode::is_ascii_alphanumeric(c) || c == '_';
                              })};
  if (name.empty() || (braced && !after.substr(name.size()).starts_with('}'))) return take_front(rest, 1);
  take_front(rest, name.size() + (braced ? 3 : 1));
  return group_text(pattern, groups, name);
}

}  // namespace

std::unique_ptr<RE2> compile_pattern(Call& call, std::size_t argument, const std::string& pattern) {
  constexpr std::size_t most_memory = 1 << 20;
  // A `\p` class expands to hundreds of ranges, so it costs far more to compile.
  const bool has_unicode_class = pattern.find("\\p") != pattern.npos || pattern.find("\\P") != pattern.npos;
  call.budget().spend(100 + pattern.size() * (has_unicode_class ? 500 : 4));
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(most_memory);
  auto compiled = std::make_unique<RE2>(pattern, options);
  if (compiled->error_code() == RE2::ErrorPatternTooLarge) {
    call.budget().spend(most_memory);
    call.fail_uncatchably("the pattern is too large", "repeat less, or use narrower classes");
  }
  if (!compiled->ok()) call.fail(argument, "the pattern is not valid: " + compiled->error().substr(0, 100));
  call.budget().spend(8 * static_cast<std::size_t>(compiled->ProgramSize()));
  return compiled;
}

std::string glob_to_pattern(std::string_view glob) {
  std::string pattern = "(?s)";
  std::size_t open_braces = 0;
  for (auto rest = glob; !rest.empty();) {
    const bool starts_name = rest.size() == glob.size() || glob[glob.size() - rest.size() - 1] == '/';
    if (starts_name && (rest == "**" || rest.starts_with("**/"))) {
      pattern += take_front(rest, 3) == "**" ? ".*" : "(?:.*/)?";
    } else {
      pattern += take_glob_part(rest, open_braces);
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
  std::size_t from = 0;
  const auto search = [&] {
    return pattern->Match(text, from, text.size(), RE2::UNANCHORED, groups.data(),
                          static_cast<int>(groups.size()));
  };
  while (from <= text.size() && search()) {
    // A search may read to the end of the text even if its match is short.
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
    from = std::max(end, from + 1);
    while (from < text.size() && hcl::unicode::is_continuation(text[from])) ++from;
  }
  return checked_text(call, out.append(text, copied), "the result");
}

}  // namespace consul_sync::functions
