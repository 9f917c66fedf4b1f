#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include <openssl/types.h>

#include "base/log.h"
#include "consul/credentials.h"
#include "consul_sync/check.h"

namespace consul_sync::probing {

/// Certificates that are parsed once and used by many connections. Each context only holds them.
struct TlsMaterial {
  std::shared_ptr<SSL_CTX> authorities;  ///< Null if the server is not verified.
  std::shared_ptr<SSL_CTX> identity;     ///< Null if the probe has no client certificate.

  /// Gives the certificates to one connection's context. Returns false if OpenSSL refuses them.
  bool apply_to(SSL_CTX* connection) const;
};

/// Keeps the contents of the probes' TLS files, and reads each again at most once a second.
///
/// A certificate and its key cannot be replaced at the same instant. So while changed files cannot be used,
/// the last good contents stay in use, and `log` is told once.
class TlsFiles {
 public:
  explicit TlsFiles(Log log) : log_(std::move(log)) {}

  Result<TlsMaterial> material_for(const ProbeTls& tls, TimePoint now);

 private:
  /// A CA file, or a certificate and its key, or nothing for the system's authorities.
  using Paths = std::tuple<std::string, std::string, std::string>;

  struct Entry {
    TimePoint next_read{TimePoint::min()};
    http::Certificates contents;
    std::shared_ptr<SSL_CTX> context;
    std::string problem;
  };

  Result<std::shared_ptr<SSL_CTX>> context_for(const Paths& paths, TimePoint now);
  static Result<> read_again(const Paths& paths, Entry& entry);

  Log log_;
  std::map<Paths, Entry> entries_;
};

}  // namespace consul_sync::probing
