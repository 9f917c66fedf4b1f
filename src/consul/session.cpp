#include "consul/session.h"

#include <algorithm>
#include <string_view>

#include "base/text.h"

namespace consul_sync::consul {
namespace {

void add_parameter(std::string& target, std::string_view name, const std::string& value) {
  if (value.empty()) return;
  target.append(target.find('?') == std::string::npos ? "?" : "&")
      .append(name)
      .append("=")
      .append(escape(value));
}

// A proxy's error page may repeat the request's headers.
void redact(std::string& text, const Secret& secret) {
  constexpr std::string_view mask = "[redacted]";
  // Hiding a shorter one would garble the agent's words, and would only reveal it.
  constexpr std::size_t shortest = 4;
  const auto& hidden = secret.reveal();
  if (hidden.size() < shortest) return;
  for (auto at = text.find(hidden); at != std::string::npos; at = text.find(hidden, at + mask.size())) {
    text.replace(at, hidden.size(), mask);
  }
}

}  // namespace

Result<bool> Session::reload() {
  auto endpoint = parse_endpoint(config_.address, config_.use_tls);
  if (!endpoint) return fail(endpoint.error());
  auto fresh = read_credentials(config_, endpoint->scheme == Endpoint::Scheme::https);
  if (!fresh) return fail(fresh.error());

  const bool was_loaded = connection_ != nullptr;
  // A file that is being rewritten is empty for a moment.
  if (was_loaded && fresh->token == config_.token) fresh->token = credentials_.token;
  if (!was_loaded || fresh->tls != credentials_.tls) {
    auto connection = HttpConnection::open(*endpoint, config_, fresh->tls, watchdog_);
    if (!connection) return fail(connection.error());
    connection_ = std::move(*connection);
  }
  const bool token_changed = was_loaded && fresh->token != credentials_.token;
  endpoint_ = std::move(*endpoint);
  credentials_ = std::move(*fresh);
  return token_changed;
}

Result<HttpReply> Session::send(HttpRequest request) {
  if (!connection_) {
    if (const auto loaded = reload(); !loaded) return fail(loaded.error());
  }
  const auto token = request.token.empty() ? credentials_.token : request.token;
  if (!is_printable(token.reveal())) return fail(Error::Kind::invalid, "the token holds a control character");
  request.token = token;
  request.timeout += config_.timeout;
  add_parameter(request.target, "ns", config_.consul_namespace);
  add_parameter(request.target, "partition", config_.partition);

  auto reply = connection_->send(std::move(request));
  if (reply && reply->status != 200) {
    constexpr std::size_t longest_error = 16384;
    reply->body.resize(std::min(reply->body.size(), longest_error));
    redact(reply->body, token);
    redact(reply->body, config_.basic_auth);
  }
  return reply;
}

}  // namespace consul_sync::consul
