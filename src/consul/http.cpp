#include "consul/http.h"

#include <utility>

#include <fmt/format.h>
#include <httplib.h>
#include <poll.h>

#include "base/duration.h"
#include "consul/httplib_releases.h"
#include "consul/sigpipe.h"
#include "consul/status.h"
#include "consul/tls.h"

namespace consul_sync::consul {
namespace {

std::string byte_count(std::size_t bytes) {
  constexpr std::size_t mebibyte = std::size_t{1} << 20;
  return bytes >= mebibyte && bytes % mebibyte == 0 ? fmt::format("{} MiB", bytes / mebibyte)
                                                    : fmt::format("{} bytes", bytes);
}

Error explain(httplib::Error error, const Endpoint& endpoint, const std::string& certificate_rejection,
              bool is_new_connection) {
  using enum Error::Kind;
  const auto at = endpoint.str();
  const bool tls = endpoint.scheme == Endpoint::Scheme::https;
  if (!certificate_rejection.empty()) {
    return {unreachable,
            fmt::format("the certificate of the agent at {} is not trusted: {}; check the CA file "
                        "(CONSUL_CACERT) and the server name (CONSUL_TLS_SERVER_NAME)",
                        at, certificate_rejection)};
  }
  switch (error) {
    case httplib::Error::Connection:
    case httplib::Error::ConnectionTimeout:
      return {unreachable,
              fmt::format("cannot connect to the Consul agent at {}; check that it is running, and the "
                          "address (CONSUL_HTTP_ADDR)",
                          at)};
    case httplib::Error::SSLConnection:
      return {unreachable,
              fmt::format("the TLS handshake with {} failed; check that this port speaks https, whether it "
                          "wants a client certificate (CONSUL_CLIENT_CERT), and whether {}",
                          at, at_connection_limit)};
    default:
      break;
  }
  auto message = fmt::format("the connection to {} ended without a whole HTTP reply", at);
  if (is_new_connection && endpoint.scheme != Endpoint::Scheme::unix_socket) {
    // The agent closes a connection over its limit unanswered. Under TLS 1.3, a refused client certificate
    // looks the same, because the refusal arrives after the handshake.
    message +=
        fmt::format("; if it always does, check {}whether {}",
                    tls ? "the client certificate (CONSUL_CLIENT_CERT), and " : "", at_connection_limit);
  }
  return {no_answer, std::move(message)};
}

}  // namespace

Result<std::unique_ptr<HttpConnection>> HttpConnection::open(const Endpoint& endpoint,
                                                             const AgentConfig& config,
                                                             const Credentials::Tls& tls,
                                                             Watchdog& watchdog) {
  auto connection = std::make_unique<HttpConnection>(endpoint, config, watchdog);
  if (endpoint.scheme != Endpoint::Scheme::https) {
    connection->client_ = std::make_unique<httplib::ClientImpl>(endpoint.host, endpoint.port);
  } else if (auto made = connection->make_tls_client(config, tls); !made) {
    return fail(made.error());
  }
  connection->configure_client(config);
  return connection;
}

HttpConnection::HttpConnection(Endpoint endpoint, const AgentConfig& config, Watchdog& watchdog)
    : endpoint_(std::move(endpoint)),
      max_reply_bytes_(config.max_reply_bytes),
      compress_(config.compress),
      watchdog_(watchdog) {}

HttpConnection::~HttpConnection() {
  const SigpipeBlocker blocker;  // Closing a TLS connection writes to it.
  client_.reset();
}

Result<> HttpConnection::make_tls_client(const AgentConfig& config, const Credentials::Tls& tls) {
  auto peer = endpoint_.host;
  if (!config.tls_server_name.empty()) {
    // As in the `consul` command, the name may come with a port.
    const auto named = parse_endpoint(config.tls_server_name, true);
    peer = named ? named->host : config.tls_server_name;
  }
  auto client = std::make_unique<httplib::SSLClient>(peer, endpoint_.port);
  if (!client->is_valid()) return fail(Error::Kind::invalid, "OpenSSL could not make a TLS context");
  if (peer != endpoint_.host) client->set_hostname_addr_map({{peer, endpoint_.host}});
  // `configure_tls` makes OpenSSL verify the peer during the handshake. cpp-httplib's own check comes after
  // the handshake, and differs between its releases.
  client->enable_server_certificate_verification(false);
  auto configured = configure_tls(httplib_releases::context_of(*client), tls, peer, config.verify_tls,
                                  certificate_rejection_);
  client_ = std::move(client);
  return configured;
}

void HttpConnection::configure_client(const AgentConfig& config) {
  const bool unix_socket = endpoint_.scheme == Endpoint::Scheme::unix_socket;
  if (unix_socket) client_->set_address_family(AF_UNIX);
  client_->set_keep_alive(true);
  client_->set_tcp_nodelay(!unix_socket);  // Without it, each PUT waits 40 ms for an ACK.
  client_->set_follow_location(false);
  httplib_releases::send_targets_as_given(*client_);
  client_->set_socket_options([this](int socket) { watchdog_.watch(socket); });
  if (const auto& login = config.basic_auth.reveal(); !login.empty()) {
    const auto colon = login.find(':');
    client_->set_basic_auth(login.substr(0, colon),
                            colon == std::string::npos ? "" : login.substr(colon + 1));
  }
  // The watchdog enforces the timeout, so cpp-httplib's own must never come first.
  constexpr std::chrono::hours never{1};
  client_->set_connection_timeout(never);
  client_->set_read_timeout(never);
  client_->set_write_timeout(never);
}

// The agent sends nothing between requests, so a readable socket means that it has closed the connection, as
// Consul does from 1.22.4 after two idle minutes. cpp-httplib 0.11 takes TLS's closing alert for a sign of
// life.
void HttpConnection::close_if_peer_closed() {
  if (client_->is_socket_open() == 0) return;
  pollfd socket{.fd = client_->socket(), .events = POLLIN, .revents = 0};
  if (poll(&socket, 1, 0) > 0) client_->stop();
}

Result<HttpReply> HttpConnection::send(HttpRequest request) {
  HttpReply reply;
  bool too_large = false;

  httplib::Request outgoing;
  outgoing.method = request.method == HttpRequest::Method::get ? "GET" : "PUT";
  outgoing.path = endpoint_.prefix + request.target;
  outgoing.headers = {{"User-Agent", "consul-sync"}, {"Accept-Encoding", compress_ ? "gzip" : "identity"}};
  if (endpoint_.scheme == Endpoint::Scheme::unix_socket) outgoing.headers.emplace("Host", "localhost");
  if (!request.token.empty()) outgoing.headers.emplace("X-Consul-Token", request.token.reveal());
  if (!request.body.empty()) outgoing.headers.emplace("Content-Type", "application/json");
  outgoing.body = std::move(request.body);
  outgoing.content_receiver = [&](const char* data, std::size_t size, auto /*offset*/, auto /*total*/) {
    too_large = size > max_reply_bytes_ - reply.body.size();
    if (!too_large) reply.body.append(data, size);
    return !too_large;
  };

  const auto cancelled = [] { return fail(Error::Kind::cancelled, "the request was cancelled"); };
  if (!watchdog_.arm(request.timeout)) return cancelled();
  certificate_rejection_.clear();
  const SigpipeBlocker blocker;
  close_if_peer_closed();
  const bool is_new_connection = client_->is_socket_open() == 0;
  httplib::Response incoming;
  auto error = httplib::Error::Success;
  const bool answered = client_->send(outgoing, incoming, error);
  const auto outcome = watchdog_.disarm(client_->is_socket_open() != 0);

  // The watchdog's shutdown looks like the normal end of a reply that states no length, so ask it first.
  if (outcome == Watchdog::Outcome::cancelled) return cancelled();
  if (outcome == Watchdog::Outcome::late) {
    return fail(Error::Kind::no_answer, fmt::format("the agent at {} did not answer within {}",
                                                    endpoint_.str(), format_duration(request.timeout)));
  }
  if (too_large) {
    return fail(Error::Kind::garbled,
                fmt::format("the reply is larger than the limit of {}", byte_count(max_reply_bytes_)));
  }
  if (!answered) return fail(explain(error, endpoint_, certificate_rejection_, is_new_connection));
  reply.status = incoming.status;
  reply.index = incoming.get_header_value("X-Consul-Index");
  reply.filtered_by_acls = incoming.get_header_value("X-Consul-Results-Filtered-By-ACLs") == "true";
  return reply;
}

}  // namespace consul_sync::consul
