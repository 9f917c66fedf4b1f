#include "consul/client.h"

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
  // A shorter secret also occurs inside ordinary words, where the masks would show what it is.
  constexpr std::size_t shortest = 4;
  const auto& hidden = secret.reveal();
  if (hidden.size() < shortest) return;
  for (auto at = text.find(hidden); at != std::string::npos; at = text.find(hidden, at + mask.size())) {
    text.replace(at, hidden.size(), mask);
  }
}

}  // namespace

std::optional<Credentials> Client::credentials() const {
  const std::scoped_lock lock{credentials_mutex_};
  return credentials_;
}

Result<bool> Client::reload() {
  auto endpoint = parse_endpoint(config_.address, config_.use_tls);
  if (!endpoint) return fail(endpoint.error());
  endpoint_ = std::move(*endpoint);
  auto fresh = read_credentials(config_, endpoint_.scheme == Endpoint::Scheme::https);
  if (!fresh) return fail(fresh.error());

  const bool token_changed = credentials_ && fresh->token != credentials_->token;
  return use(std::move(*fresh)).map([&] { return token_changed; });
}

Result<> Client::use(Credentials credentials) {
  if (!connection_ || credentials.tls != credentials_->tls) {
    auto connection = HttpConnection::open(endpoint_, config_, credentials.tls, watchdog_);
    if (!connection) return fail(connection.error());
    connection_ = std::move(*connection);
  }
  const std::scoped_lock lock{credentials_mutex_};
  credentials_ = std::move(credentials);
  return {};
}

Result<HttpReply> Client::send(HttpRequest request) {
  if (!connection_) {
    const auto loaded = reload();
    if (!loaded && !(credentials_ && use(*credentials_))) return fail(loaded.error());
  }
  const auto token = request.token.empty() ? credentials_->token : request.token;
  const auto token_in_body = request.token_in_body;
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
    redact(reply->body, token_in_body);
    redact(reply->body, config_.basic_auth);
  }
  return reply;
}

}  // namespace consul_sync::consul
