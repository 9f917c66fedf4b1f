#pragma once

#include <string>
#include <vector>

#include "consul_sync/connect.h"

namespace consul_sync::consul {

/// The contents of a configuration's token and certificate files at one moment.
struct Credentials {
  struct Tls {
    std::vector<std::string> authorities;  ///< PEM. With none, the system's are trusted.
    std::string certificate;
    Secret key;
    bool operator==(const Tls&) const = default;
  };

  Secret token;
  Tls tls;
};

/// The certificate files are read only `with_tls`.
Result<Credentials> read_credentials(const AgentConfig& config, bool with_tls);

}  // namespace consul_sync::consul
