#include "consul/status.h"

#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"

namespace consul_sync::consul {
namespace {

// This ends a sentence about a connection that the agent refused.
constexpr std::string_view at_connection_limit =
    "this host has reached the agent's limit on connections (limits.http_max_conns_per_client, 200 by "
    "default)";

std::string byte_count(std::size_t bytes) {
  constexpr std::size_t mebibyte = std::size_t{1} << 20;
  return bytes >= mebibyte && bytes % mebibyte == 0 ? fmt::format("{} MiB", bytes / mebibyte)
                                                    : fmt::format("{} bytes", bytes);
}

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

Error explain(const http::Failure& failure, const http::Endpoint& agent, Duration timeout,
              std::size_t max_reply_bytes) {
  using enum Error::Kind;
  using Cause = http::Failure::Kind;
  const auto at = agent.str();
  switch (failure.kind) {
    case Cause::cancelled:
      return {cancelled, "the request was cancelled"};
    case Cause::late:
      return {no_answer,
              fmt::format("the agent at {} did not answer within {}", at, format_duration(timeout))};
    case Cause::not_connected:
      return {unreachable,
              fmt::format("cannot connect to the Consul agent at {}; check that it is running, and the "
                          "address (CONSUL_HTTP_ADDR)",
                          at)};
    case Cause::untrusted:
      return {unreachable,
              fmt::format("the certificate of the agent at {} is not trusted: {}; check the CA file "
                          "(CONSUL_CACERT) and the server name (CONSUL_TLS_SERVER_NAME)",
                          at, failure.reason)};
    case Cause::handshake_failed:
      return {unreachable,
              fmt::format("the TLS handshake with {} failed; check that this port speaks https, whether it "
                          "wants a client certificate (CONSUL_CLIENT_CERT), and whether {}",
                          at, at_connection_limit)};
    case Cause::oversized_headers:
      return {garbled,
              fmt::format("the reply from {} has a longer status line or headers than an agent sends", at)};
    case Cause::refused_body:
      return {garbled, "the reply is larger than the limit of " + byte_count(max_reply_bytes)};
    case Cause::cut_off:
      break;
  }
  auto message = fmt::format("the connection to {} ended without a whole HTTP reply", at);
  if (!failure.on_new_connection || agent.scheme == http::Endpoint::Scheme::unix_socket)
    return {no_answer, std::move(message)};
  // The agent closes a connection over its limit unanswered. Under TLS 1.3, a refused client certificate
  // looks the same, because the refusal arrives after the handshake.
  const bool tls = agent.scheme == http::Endpoint::Scheme::https;
  return {no_answer,
          fmt::format("{}; if it always does, check {}whether {}", message,
                      tls ? "the client certificate (CONSUL_CLIENT_CERT), and " : "", at_connection_limit),
          Remedy::more_connections};
}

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
