#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "consul/credentials.h"
#include "consul/endpoint.h"
#include "consul/watchdog.h"

namespace httplib {
class ClientImpl;
}

namespace consul_sync::consul {

struct HttpRequest {
  enum class Method { get, put };

  Method method{};
  std::string target;  ///< Already escaped; it is sent as it is.
  std::string body;
  Secret token;
  Duration timeout{};
  Secret token_in_body{};  ///< A token that the body holds, and that an error message must not repeat.
};

struct HttpReply {
  int status{};
  std::string body;
  std::string index;        ///< `X-Consul-Index`
  bool filtered_by_acls{};  ///< `X-Consul-Results-Filtered-By-ACLs`
};

/// One kept-alive connection, reopened as needed. It follows no redirect and retries nothing.
class HttpConnection {
 public:
  /// Connects at the first request. The watchdog must outlive the connection.
  static Result<std::unique_ptr<HttpConnection>> open(const Endpoint& endpoint, const AgentConfig& config,
                                                      const Credentials::Tls& tls, Watchdog& watchdog);
  HttpConnection(Endpoint endpoint, const AgentConfig& config, Watchdog& watchdog);
  ~HttpConnection();

  /// Returns the reply whatever its status. An error means that no whole reply came.
  Result<HttpReply> send(HttpRequest request);

 private:
  Result<> make_tls_client(const AgentConfig& config, const Credentials::Tls& tls);
  void configure_client(const AgentConfig& config);
  void close_if_peer_closed();

  Endpoint endpoint_;
  std::size_t max_reply_bytes_;
  bool compress_;
  Watchdog& watchdog_;
  std::string certificate_rejection_;
  std::unique_ptr<httplib::ClientImpl> client_;
};

}  // namespace consul_sync::consul
