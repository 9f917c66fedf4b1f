#pragma once

#include <string>

#include "http/message.h"

namespace consul_sync::mocks::http {

/// Sends one request to `host:port`, unaltered. If no answer comes, the reply's status is 0.
Reply send_request(const std::string& address, const Request& request);

/// Sends on a request that a `Server` has received, as a proxy does. The reply is ready to be handed back.
Reply pass_on(const std::string& address, Request request);

}  // namespace consul_sync::mocks::http
