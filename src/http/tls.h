#pragma once

#include <memory>
#include <string>
#include <vector>

#include <openssl/types.h>

#include "consul_sync/result.h"
#include "consul_sync/types.h"

namespace consul_sync::http {

/// What a TLS client trusts and presents, as PEM.
struct Certificates {
  std::vector<std::string> authorities;  ///< With none, the system's are trusted.
  std::string certificate;
  Secret key;
  bool operator==(const Certificates&) const = default;
};

/// Gives the context our certificate and, if `verify`, the authorities that it trusts.
Result<> load_certificates(SSL_CTX* context, const Certificates& tls, bool verify);

using TlsSession = std::shared_ptr<SSL>;

/// The settings of the TLS connections to one server.
class TlsContext {
 public:
  /// `peer` is the server's name or address. If `verify`, its certificate must be trusted, and must name it.
  static Result<TlsContext> make(const Certificates& tls, std::string peer, bool verify);

  /// Returns a session whose handshake is still to come, or null if there is no memory.
  [[nodiscard]] TlsSession session_on(int socket) const;

 private:
  std::shared_ptr<SSL_CTX> context_;
  std::string server_name_;  // It is empty if the peer is an address.
};

/// After a failed handshake, returns why the server's certificate was refused, or "" if it was not.
std::string rejection_in(const SSL& session);

}  // namespace consul_sync::http
