#include "consul/http.h"

#include <utility>

#include <fmt/format.h>
#include <httplib.h>

#include "base/duration.h"
#include "consul/httplib_releases.h"
#include "consul/sigpipe.h"
#include "consul/tls.h"

namespace consul_sync::consul {
namespace {

Error explain(httplib::Error error, const Endpoint& endpoint, const std::string& certificate_rejection) {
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
              fmt::format("the TLS handshake with {} failed; check that this port speaks https, and "
                          "whether it wants a client certificate (CONSUL_CLIENT_CERT)",
                          at)};
    default:
      // Under TLS 1.3 a refused client certificate shows only at the first read.
      return {
          no_answer,
          fmt::format("the connection to {} ended without a whole HTTP reply{}", at,
                      tls ? "; if it always does, check the client certificate (CONSUL_CLIENT_CERT)" : "")};
  }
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
  const SigpipeShield shield;  // Closing a TLS connection writes to it.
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
  // OpenSSL verifies during the handshake instead. cpp-httplib's own check is later, and differs by release.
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
  client_->set_socket_options([this](int socket) { watchdog_.guard(socket); });
  if (const auto& login = config.basic_auth.reveal(); !login.empty()) {
    const auto colon = login.find(':');
    client_->set_basic_auth(login.substr(0, colon),
                            colon == std::string::npos ? "" : login.substr(colon + 1));
  }
  // The watchdog keeps the time.
  constexpr std::chrono::hours out_of_the_way{1};
  client_->set_connection_timeout(out_of_the_way);
  client_->set_read_timeout(out_of_the_way);
  client_->set_write_timeout(out_of_the_way);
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
  const SigpipeShield shield;
  httplib::Response incoming;
  auto error = httplib::Error::Success;
  const bool answered = client_->send(outgoing, incoming, error);
  const auto verdict = watchdog_.disarm(client_->is_socket_open() != 0);

  // A shutdown looks like the end of a reply that states no length, so the verdict comes first.
  if (verdict == Watchdog::Verdict::cancelled) return cancelled();
  if (verdict == Watchdog::Verdict::late) {
    return fail(Error::Kind::no_answer, fmt::format("the agent at {} did not answer within {}",
                                                    endpoint_.str(), format_duration(request.timeout)));
  }
  if (too_large) {
    return fail(Error::Kind::garbled, fmt::format("the reply from {} is larger than the limit of {} bytes",
                                                  endpoint_.str(), max_reply_bytes_));
  }
  if (!answered) return fail(explain(error, endpoint_, certificate_rejection_));
  reply.status = incoming.status;
  reply.index = incoming.get_header_value("X-Consul-Index");
  return reply;
}

}  // namespace consul_sync::consul
