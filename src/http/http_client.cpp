#include "http/http_client.h"

#include <cerrno>
#include <utility>

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/un.h>

#include "base/duration.h"
#include "base/http_url.h"
#include "base/text.h"
#include "http/bounded_stream.h"
#include "http/sigpipe.h"

namespace consul_sync::http {
namespace {

using enum Failure::Kind;

/// The part of cpp-httplib's client that works on a stream.
struct Protocol : httplib::ClientImpl {
  Protocol() : ClientImpl("") { httplib_releases::send_targets_as_given(*this); }
  using ClientImpl::process_request;
};

std::string host_header_for(const Endpoint& endpoint) {
  if (endpoint.scheme == Endpoint::Scheme::unix_socket) return "localhost";
  return HttpUrl{endpoint.scheme == Endpoint::Scheme::https, {}, endpoint.host, endpoint.port}.authority();
}

Head head_of(const httplib::Response& response) {
  Head head{response.status};
  for (const auto& [name, value] : response.headers) head.headers.emplace(lowercase(name), value);
  return head;
}

}  // namespace

void Client::connect_to(Endpoint endpoint, std::optional<TlsContext> tls) {
  close();
  endpoint_ = std::move(endpoint);
  tls_ = std::move(tls);
}

tl::expected<Head, Failure> Client::send(Request request) {
  if (is_cancelled()) return tl::unexpected{Failure{cancelled}};
  const auto deadline = after(TimePoint::clock::now(), request.timeout);
  std::optional<SigpipeBlocker> blocker;
  if (tls_) blocker.emplace();
  // A server sends nothing between requests, so a readable socket means that it has closed the connection, as
  // Consul does from 1.22.4 after two idle minutes.
  if (pollfd idle{.fd = socket_.get(), .events = POLLIN}; socket_ && poll(&idle, 1, 0) > 0) close();
  const bool is_new = !socket_;
  auto reply = is_new ? open(deadline).and_then([&] { return exchange(request, deadline); })
                      : exchange(request, deadline);

  // A cancellation looks like the normal end of a reply that states no length, so it is looked for first.
  if (is_cancelled()) return tl::unexpected{Failure{cancelled}};
  if (reply) return reply;
  close();
  if (TimePoint::clock::now() >= deadline) reply.error().kind = late;
  reply.error().on_new_connection = is_new;
  return reply;
}

void Client::cancel() {
  const std::scoped_lock lock{mutex_};
  cancelled_ = true;
  if (socket_) shutdown(socket_.get(), SHUT_RDWR);
}

tl::expected<void, Failure> Client::open(TimePoint deadline) {
  bool connected = false;
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  if (endpoint_.scheme == Endpoint::Scheme::unix_socket) {
    sockaddr_un address{.sun_family = AF_UNIX};
    connected = endpoint_.host.copy(address.sun_path, sizeof address.sun_path) < sizeof address.sun_path &&
                try_address(AF_UNIX, &address, sizeof address, deadline);
  } else if (addrinfo* found = nullptr;
             getaddrinfo(endpoint_.host.c_str(), std::to_string(endpoint_.port).c_str(), &wanted, &found) ==
             0) {
    for (const auto* next = found; next != nullptr && !connected; next = next->ai_next)
      connected = try_address(next->ai_family, next->ai_addr, next->ai_addrlen, deadline);
    freeaddrinfo(found);
  }
  if (!connected) return tl::unexpected{Failure{not_connected}};
  if (!tls_) return {};

  session_ = tls_->session_on(socket_.get());
  if (session_ && BoundedStream{socket_.get(), session_.get(), deadline}.shake_hands()) return {};
  auto rejection = session_ ? rejection_in(*session_) : "";
  return tl::unexpected{Failure{rejection.empty() ? handshake_failed : untrusted, std::move(rejection)}};
}

bool Client::try_address(int family, const void* address, unsigned size, TimePoint deadline) {
  Descriptor opened{::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  const int on = 1;  // Without this, each PUT waits 40 ms for an ACK.
  if (family != AF_UNIX) setsockopt(opened.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (::connect(opened.get(), static_cast<const sockaddr*>(address), size) != 0 && errno != EINPROGRESS)
    return false;
  {
    // A shutdown has no effect before the connect, so `cancel` gets the socket only now.
    const std::scoped_lock lock{mutex_};
    if (cancelled_) return false;
    socket_ = std::move(opened);
  }
  int error = 0;
  socklen_t error_size = sizeof error;
  return await_socket(socket_.get(), POLLOUT, deadline) &&
         getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &error_size) == 0 && error == 0;
}

tl::expected<Head, Failure> Client::exchange(Request& request, TimePoint deadline) {
  BoundedStream stream{socket_.get(), session_.get(), deadline};
  stream.gather_writes();
  bool refused = false;
  httplib::Request outgoing;
  outgoing.method = request.method;
  outgoing.path = endpoint_.prefix + request.target;
  outgoing.headers = {{"Host", host_header_for(endpoint_)}, {"User-Agent", "consul-sync"}};
  outgoing.headers.insert(request.headers.begin(), request.headers.end());
  outgoing.body = std::move(request.body);
  outgoing.response_handler = [&](const httplib::Response& begun) {
    if (request.on_head) request.on_head(head_of(begun));
    return true;
  };
  outgoing.content_receiver = [&](const char* data, std::size_t size, auto /*offset*/, auto /*total*/) {
    stream.body_received();
    refused = request.on_body && !request.on_body({data, size});
    return !refused && TimePoint::clock::now() < deadline;
  };

  httplib::Response incoming;
  auto error = httplib::Error::Success;
  const bool is_whole = Protocol{}.process_request(stream, outgoing, incoming, false, error);
  if (stream.has_oversized_headers()) return tl::unexpected{Failure{oversized_headers}};
  if (!is_whole) return tl::unexpected{Failure{refused ? refused_body : cut_off}};
  auto head = head_of(incoming);
  if (stream.has_unread() || incoming.version == "HTTP/1.0" ||
      lowercase(incoming.get_header_value("Connection")) == "close")
    close();
  return head;
}

void Client::close() {
  session_.reset();
  const std::scoped_lock lock{mutex_};
  socket_ = {};
}

bool Client::is_cancelled() {
  const std::scoped_lock lock{mutex_};
  return cancelled_;
}

}  // namespace consul_sync::http
