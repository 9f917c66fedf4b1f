#include "base/redaction.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <mutex>
#include <set>
#include <utility>

namespace consul_sync {
namespace {

constexpr std::size_t shortest_secret = 6;

struct KnownSecrets {
  std::mutex mutex;
  std::set<std::string, std::less<>> values;
};

KnownSecrets& known_secrets() {
  static KnownSecrets secrets;
  return secrets;
}

/// Adds the credentials of one word, which is a URL or a path if it has a slash.
void add_url_credentials(std::string_view word, std::vector<std::string_view>& found) {
  const auto slash = word.find('/');
  if (slash == word.npos) return;
  const auto question_mark = word.find('?', slash);
  if (const auto scheme_end = word.find("://"); scheme_end < question_mark) {
    const auto rest = word.substr(scheme_end + 3);
    // A password may hold an unescaped slash or question mark. The first colon is then followed by no port.
    const auto authority = rest.substr(0, rest.find_first_of("/?"));
    const auto colon = authority.find(':');
    const bool is_cut_short = colon != rest.npos && authority.find_first_of("@[") == rest.npos &&
                              authority.find_first_not_of("0123456789", colon + 1) != rest.npos;
    if (const auto at = (is_cut_short ? rest : authority).rfind('@'); at != rest.npos)
      found.push_back(rest.substr(0, at));
  }
  if (question_mark == word.npos) return;
  auto query = word.substr(question_mark + 1);
  // In a check's output, a colon follows the URL.
  if (query.ends_with(':')) query.remove_suffix(1);
  if (!query.empty()) found.push_back(query);
}

/// Each part is a view into the text. Parts may overlap.
std::string with_masks(std::string_view text, std::vector<std::string_view> parts) {
  std::ranges::sort(parts, {}, [](std::string_view part) { return part.data(); });
  std::string out;
  std::size_t done = 0;
  for (const auto part : parts) {
    const auto begin = static_cast<std::size_t>(part.data() - text.data());
    if (begin > done || out.empty()) out.append(text.substr(done, begin - done)).append("[redacted]");
    done = std::max(done, begin + part.size());
  }
  return out.append(text.substr(done));
}

}  // namespace

void add_secret(std::string_view value) {
  if (value.size() < shortest_secret) return;
  auto& secrets = known_secrets();
  const std::scoped_lock lock{secrets.mutex};
  secrets.values.emplace(value);
}

std::vector<std::string_view> url_credentials_in(std::string_view text) {
  std::vector<std::string_view> found;
  while (!text.empty()) {
    const auto word = text.substr(0, text.find_first_of(" \t\r\n\""));
    add_url_credentials(word, found);
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return found;
}

std::string with_urls_redacted(std::string_view text) { return with_masks(text, url_credentials_in(text)); }

std::string redacted(std::string_view text) {
  auto parts = url_credentials_in(text);
  auto& secrets = known_secrets();
  const std::scoped_lock lock{secrets.mutex};
  for (const auto& value : secrets.values) {
    for (auto at = text.find(value); at != text.npos; at = text.find(value, at + value.size()))
      parts.push_back(text.substr(at, value.size()));
  }
  return with_masks(text, std::move(parts));
}

}  // namespace consul_sync
