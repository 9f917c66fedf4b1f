#pragma once

#include "consul_sync/connect.h"
#include "http/tls.h"

namespace consul_sync::consul {

/// The contents of a configuration's token and certificate files at one moment.
struct Credentials {
  Secret token;
  http::Certificates tls;
};

/// The certificate files are read only `with_tls`.
Result<Credentials> read_credentials(const AgentConfig& config, bool with_tls);

}  // namespace consul_sync::consul
