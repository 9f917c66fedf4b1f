#include "config/jobspec/url.h"

#include <algorithm>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "base/encodings.h"
#include "config/jobspec/scanning.h"

namespace consul_sync::jobspec {
namespace {

// Besides letters and digits: what Go's escaping leaves alone, and what it also accepts in text that is
// escaped already.
constexpr std::string_view plain_in_path = "-_.~$&+,/:;=@";
constexpr std::string_view plain_in_fragment = "-_.~$&+,/:;=@?!()*";
constexpr std::string_view tolerated_in_url = "!'()*[]%";

bool is_plain(char c, std::string_view plain) {
  return is_ascii_alphanumeric(c) || plain.find(c) != plain.npos;
}

/// Text that is properly escaped stays as it is. Any other is decoded and escaped afresh.
std::optional<std::string> escaped(std::string_view text, std::string_view plain) {
  const auto bytes = percent_decoded(text);
  if (!bytes) return {};
  if (std::ranges::all_of(text,
                          [&](char c) { return is_plain(c, plain) || is_plain(c, tolerated_in_url); })) {
    return std::string{text};
  }
  return percent_encoded(*bytes, [&](char c) { return is_plain(c, plain); });
}

std::string without_dot_segments(std::string_view path) {
  if (path.empty()) return {};
  if (path.starts_with('/')) path.remove_prefix(1);
  const auto segments = split(path, '/');
  std::vector<std::string_view> kept;
  for (const auto segment : segments) {
    if (segment == ".." && !kept.empty()) kept.pop_back();
    if (segment != "." && segment != "..") kept.push_back(segment);
  }
  if (segments.back() == "." || segments.back() == "..") kept.emplace_back();
  return fmt::format("/{}", fmt::join(kept, "/"));
}

/// Removes from `text` the part from `mark` on, and returns it.
std::string_view cut_from(std::string_view& text, char mark) {
  const auto tail = text.substr(std::min(text.find(mark), text.size()));
  text.remove_suffix(tail.size());
  return tail;
}

}  // namespace

bool has_scheme(std::string_view reference) {
  const auto colon = reference.find(':');
  return colon != reference.npos && is_ascii_letter(reference.front()) &&
         std::ranges::all_of(reference.substr(0, colon), [](char c) { return is_plain(c, "+-."); });
}

Result<std::string> resolve_url(std::string_view scheme, std::string_view authority,
                                std::string_view reference) {
  if (has_scheme(reference)) return fail(Error::Kind::invalid, "must be a path, not a whole URL");
  if (std::ranges::any_of(reference, [](unsigned char c) { return c < ' ' || c == 0x7f; })) {
    return fail(Error::Kind::invalid, "holds a control character");
  }
  const auto fragment = cut_from(reference, '#');
  const auto query = cut_from(reference, '?');
  if (reference.starts_with("//") && !reference.starts_with("///")) {
    auto host = reference.substr(2);
    reference = cut_from(host, '/');
    if (!host.empty()) authority = host;
  }
  const auto path = escaped(reference, plain_in_path);
  const auto anchor = escaped(fragment.substr(fragment.empty() ? 0 : 1), plain_in_fragment);
  if (!path || !anchor) return fail(Error::Kind::invalid, "has a % that starts no escape; write it as %25");
  return fmt::format("{}://{}{}{}{}{}", scheme, authority, without_dot_segments(*path), query,
                     anchor->empty() ? "" : "#", *anchor);
}

}  // namespace consul_sync::jobspec
