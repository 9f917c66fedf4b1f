#pragma once

#include <string>

#include <openssl/types.h>

#include "consul/credentials.h"

namespace consul_sync::consul {

/// Makes a client context accept only the peer with this name or address, if the context's store trusts it.
/// `rejection` is as below.
Result<> expect_peer(SSL_CTX* context, const std::string& peer, std::string& rejection);

/// Makes a client context present our certificate and, if `verify`, accept only the peer with this name or
/// address. `rejection` gets the reason whenever a peer is refused, and must outlive the context.
Result<> configure_tls(SSL_CTX* context, const Credentials::Tls& tls, const std::string& peer, bool verify,
                       std::string& rejection);

}  // namespace consul_sync::consul
