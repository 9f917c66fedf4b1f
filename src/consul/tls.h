#pragma once

#include <string>

#include <openssl/types.h>

#include "consul/credentials.h"

namespace consul_sync::consul {

/// Gives the context our certificate and, if `verify`, the authorities that it trusts.
Result<> load_certificates(SSL_CTX* context, const Credentials::Tls& tls, bool verify);

/// Makes a client context present our certificate and, if `verify`, accept only the peer with this name or
/// address. `rejection` gets the reason whenever a peer is refused, and must outlive the context.
Result<> configure_tls(SSL_CTX* context, const Credentials::Tls& tls, const std::string& peer, bool verify,
                       std::string& rejection);

}  // namespace consul_sync::consul
