#pragma once

#include "consul_sync/mocks/fault.h"
#include "http/message.h"

namespace consul_sync::mocks {

/// Returns the request's method, path, query and body as the log keeps them. `token` is the request's own.
LoggedRequest for_log(const http::Request& request, const Secret& token);

}  // namespace consul_sync::mocks
