#pragma once

#include <memory>

#include "probe/network/proxy_variables.h"
#include "probe/network/resolver.h"
#include "probe/network/tls_files.h"
#include "probe/network/transfer_loop.h"

namespace consul_sync::probing {

/// What all of a prober's transfers share.
struct Network {
  std::unique_ptr<TransferLoop> loop;
  Resolver resolver;
  ProxyVariables proxies;
  TlsFiles tls_files;
  long transfers{};  ///< How many exist.
};

}  // namespace consul_sync::probing
