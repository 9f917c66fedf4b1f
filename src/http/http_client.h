#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/posix.h"
#include "http/endpoint.h"
#include "http/tls.h"

namespace consul_sync::http {

/// Names are in lower case in a reply.
using Headers = std::map<std::string, std::string>;

/// What comes before a reply's body.
struct Head {
  int status{};
  Headers headers;
};

struct Request {
  std::string method{"GET"};
  std::string target{};  ///< It is already escaped, and is sent as it is, after the endpoint's prefix.
  Headers headers{};
  std::string body{};
  Duration timeout{};  ///< For the whole request, from connecting to the last byte.
  std::function<void(Head head)> on_head{};
  /// Is called with each piece of the reply's body. Returning false ends the request.
  std::function<bool(std::string_view piece)> on_body{};
};

/// Why no whole reply came. The caller words it, because only the caller knows what the server is.
struct Failure {
  enum class Kind {
    cancelled,
    late,
    not_connected,
    untrusted,
    handshake_failed,
    cut_off,
    oversized_headers,
    refused_body,  ///< `Request::on_body` returned false.
  };

  Kind kind{};
  std::string reason{};  ///< For `untrusted`, what is wrong with the certificate.
  bool on_new_connection{};
};

/// One kept-alive connection, which is opened as needed. It follows no redirect and retries nothing.
///
/// cpp-httplib writes the requests and parses the replies. The socket is ours, because cpp-httplib's own has
/// no deadline for a whole request, cannot be cancelled while it connects, and takes its TLS name for the
/// host.
class Client {
 public:
  explicit Client(Endpoint endpoint = {}) : endpoint_(std::move(endpoint)) {}

  /// Closes the connection, so that the next request goes to this endpoint. For https, `tls` must be set.
  void connect_to(Endpoint endpoint, std::optional<TlsContext> tls);
  [[nodiscard]] const Endpoint& endpoint() const { return endpoint_; }

  /// Returns the reply's head, whatever its status.
  tl::expected<Head, Failure> send(Request request);

  /// Ends the request in progress and refuses all later ones. Any thread may call it.
  void cancel();

 private:
  tl::expected<void, Failure> open(TimePoint deadline);
  bool try_address(int family, const void* address, unsigned size, TimePoint deadline);
  tl::expected<Head, Failure> exchange(Request& request, TimePoint deadline);
  void close();
  [[nodiscard]] bool is_cancelled();

  Endpoint endpoint_;
  std::optional<TlsContext> tls_;
  TlsSession session_;
  std::mutex mutex_;  // It guards the next two. Only the sending thread changes the socket.
  Descriptor socket_;
  bool cancelled_{};
};

}  // namespace consul_sync::http
