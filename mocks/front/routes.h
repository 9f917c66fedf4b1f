#pragma once

#include <string>

#include "agent/core.h"
#include "consul_sync/mocks/fake_agent.h"
#include "http/message.h"

namespace consul_sync::mocks {

/// Serves Consul's own routes.
http::Reply serve_consul(Core& core, const http::Request& request);

/// Whether the reply says that the fake does not model the request.
inline bool is_not_modelled(const http::Reply& reply) {
  return reply.status == 501 && reply.body.starts_with(not_modelled_prefix);
}

/// Serves the control routes, which are under `/fake/`. The log's times count from `started`.
http::Reply serve_control(FakeAgent agent, TimePoint started, const http::Request& request);

// These return indented lines for the help text.
std::string describe_consul_routes();
std::string describe_control_routes();

}  // namespace consul_sync::mocks
