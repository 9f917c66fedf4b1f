#include "front/logging.h"

#include <cstddef>
#include <string>

#include <re2/re2.h>

namespace consul_sync::mocks {
namespace {

constexpr std::size_t logged_body_limit = std::size_t{16} * 1024;

// A shorter token, such as a test's "t", would be found in any text.
constexpr std::size_t shortest_token_to_search_for = 8;

std::string with_tokens_hidden(std::string text, const Secret& own) {
  // These read bytes, because a body need not be UTF-8.
  static const RE2 in_query{R"((?i)(\btoken=)[^&"\s]+)", RE2::Latin1};
  static const RE2 in_acl_path{R"(^(/v1/acl/(?:info|clone|destroy)/)[^?]+)", RE2::Latin1};
  static const RE2 in_json{
      R"re((?i)("(?:[\w-]*token|secret_?id|authorization)"\s*:\s*\[?\s*")(?:[^"\\]|\\.)+)re", RE2::Latin1};
  for (const auto* pattern : {&in_query, &in_acl_path, &in_json})
    RE2::GlobalReplace(&text, *pattern, R"(\1<hidden>)");

  const std::string hidden = "<hidden>";
  const auto& token = own.reveal();
  if (token.size() < shortest_token_to_search_for) return text;
  for (auto at = text.find(token); at != std::string::npos; at = text.find(token, at + hidden.size()))
    text.replace(at, token.size(), hidden);
  return text;
}

}  // namespace

LoggedRequest for_log(const http::Request& request, const Secret& token) {
  const auto target = with_tokens_hidden(request.target, token);
  const auto mark = target.find('?');
  return {.method = request.method,
          .path = target.substr(0, mark),
          .query = mark == std::string::npos ? "" : target.substr(mark + 1),
          .body = with_tokens_hidden(request.body, token).substr(0, logged_body_limit)};
}

}  // namespace consul_sync::mocks
