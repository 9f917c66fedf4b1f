#include "consul/client.h"

#include <algorithm>
#include <string_view>

#include "base/encodings.h"
#include "base/text.h"
#include "consul/status.h"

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

std::string tls_peer_of(const http::Endpoint& endpoint, const AgentConfig& config) {
  if (config.tls_server_name.empty()) return endpoint.host;
  // As in the `consul` command, the name may come with a port.
  const auto named = parse_endpoint(config.tls_server_name, true);
  return named ? named->host : config.tls_server_name;
}

}  // namespace

std::optional<Credentials> Client::credentials() const {
  const std::scoped_lock lock{credentials_mutex_};
  return credentials_;
}

Result<bool> Client::reload() {
  auto endpoint = parse_endpoint(config_.address, config_.use_tls);
  if (!endpoint) return fail(endpoint.error());
  auto fresh = read_credentials(config_, endpoint->scheme == http::Endpoint::Scheme::https);
  if (!fresh) return fail(fresh.error());

  const bool token_changed = credentials_ && fresh->token != credentials_->token;
  return use(std::move(*endpoint), std::move(*fresh)).map([&] { return token_changed; });
}

Result<> Client::use(http::Endpoint endpoint, Credentials credentials) {
  if (!has_loaded_ || credentials.tls != credentials_->tls) {
    std::optional<http::TlsContext> tls;
    if (endpoint.scheme == http::Endpoint::Scheme::https) {
      auto made = http::TlsContext::make(credentials.tls, tls_peer_of(endpoint, config_), config_.verify_tls);
      if (!made) return fail(made.error());
      tls = std::move(*made);
    }
    http_.connect_to(std::move(endpoint), std::move(tls));
    has_loaded_ = true;
  }
  const std::scoped_lock lock{credentials_mutex_};
  credentials_ = std::move(credentials);
  return {};
}

Result<HttpReply> Client::send(HttpRequest request) {
  if (const auto loaded = has_loaded_ ? Result<bool>{} : reload(); !loaded) {
    const auto endpoint = parse_endpoint(config_.address, config_.use_tls);
    if (!endpoint || !credentials_ || !use(*endpoint, *credentials_)) return fail(loaded.error());
  }
  const auto token = request.token.empty() ? credentials_->token : request.token;
  const auto token_in_body = request.token_in_body;
  if (!is_printable(token.reveal())) return fail(Error::Kind::invalid, "the token holds a control character");
  request.token = token;
  request.timeout += config_.timeout;
  add_parameter(request.target, "ns", config_.consul_namespace);
  add_parameter(request.target, "partition", config_.partition);

  auto reply = exchange(std::move(request));
  if (reply && reply->status != 200) {
    constexpr std::size_t longest_error = 16384;
    reply->body.resize(std::min(reply->body.size(), longest_error));
    redact(reply->body, token);
    redact(reply->body, token_in_body);
    redact(reply->body, config_.basic_auth);
  }
  return reply;
}

Result<HttpReply> Client::exchange(HttpRequest request) {
  http::Headers headers{{"Accept-Encoding", config_.compress ? "gzip" : "identity"}};
  if (!request.token.empty()) headers.emplace("X-Consul-Token", request.token.reveal());
  if (!request.body.empty()) headers.emplace("Content-Type", "application/json");
  if (const auto& login = config_.basic_auth.reveal(); !login.empty()) {
    headers.emplace("Authorization",
                    "Basic " + to_base64(login.find(':') == login.npos ? login + ':' : login));
  }

  std::string body;
  std::size_t room = config_.max_reply_bytes;
  bool is_handed_on = false;
  const auto keep = [&](std::string_view piece) {
    if (piece.size() > room) return false;
    room -= piece.size();
    is_handed_on ? request.on_body(piece) : void(body += piece);
    return true;
  };
  auto head = http_.send(
      {.method = request.method == HttpRequest::Method::get ? "GET" : "PUT",
       .target = std::move(request.target),
       .headers = std::move(headers),
       .body = std::move(request.body),
       .timeout = request.timeout,
       .on_head = [&](const http::Head& begun) { is_handed_on = request.on_body && begun.status == 200; },
       .on_body = keep});
  if (!head) return fail(explain(head.error(), http_.endpoint(), request.timeout, config_.max_reply_bytes));
  return HttpReply{head->status, std::move(body), head->headers["x-consul-index"],
                   head->headers["x-consul-results-filtered-by-acls"] == "true"};
}

}  // namespace consul_sync::consul
