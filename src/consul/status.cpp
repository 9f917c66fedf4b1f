#include "consul/status.h"

#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync::consul {
namespace {

// Older agents report an unknown ID with status 500.
bool says_unknown(std::string_view body) {
  return body.starts_with("Unknown service") || body.starts_with("Unknown check");
}

Error::Kind kind_of_status(int status, std::string_view body) {
  using enum Error::Kind;
  if (status >= 500) return says_unknown(body) ? not_found : agent_fault;
  if (status == 429) return throttled;
  if (status == 404) return not_found;
  if (status == 401 || status == 403) return denied;
  if (status >= 400) return rejected;
  return status >= 300 ? redirected : garbled;
}

std::string excerpt_of(std::string_view body) {
  constexpr std::size_t longest = 300;
  body = body.substr(0, body.find_last_not_of(" \r\n") + 1);
  return printable(body.substr(0, longest)) + (body.size() > longest ? "..." : "");
}

}  // namespace

Result<> interpret(int status, std::string_view body) {
  if (status == 200) return {};
  const auto kind = kind_of_status(status, body);
  if (kind == Error::Kind::redirected) {
    return fail(kind, fmt::format("the agent answered {}, a redirect, which is never followed", status));
  }
  const auto excerpt = excerpt_of(body);
  auto message = fmt::format("the agent answered {}{}{}", status, excerpt.empty() ? "" : ": ", excerpt);
  if (kind == Error::Kind::throttled && body.find("concurrent connections") != std::string_view::npos) {
    message.append("; ").append(at_connection_limit);
  }
  return fail(kind, std::move(message));
}

Result<> interpret_removal(int status, std::string_view body) {
  auto result = interpret(status, body);
  if (!result && result.error().kind == Error::Kind::not_found) return {};
  return result;
}

}  // namespace consul_sync::consul
