#pragma once

#include <string>

#include "agent/core.h"
#include "consul_sync/mocks/fake_agent.h"
#include "http/message.h"

namespace consul_sync::mocks {

/// Serves Consul's own routes.
http::Reply serve_consul(Core& core, const http::Request& request);

/// Serves the control routes, which are under `/fake/`.
http::Reply serve_control(FakeAgent agent, const http::Request& request);

// These return indented lines for the help text.
std::string describe_consul_routes();
std::string describe_control_routes();

}  // namespace consul_sync::mocks
