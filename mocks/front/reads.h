#pragma once

#include "front/query.h"

// The GET routes.

namespace consul_sync::mocks::reads {

using Read = Answer<http::Reply>(const Api& api, const Query& query);

// What the agent holds.
Read self, services, checks, service, service_health, named_services_health;
// What the servers hold, of the agent's node and of the nodes that have no agent.
Read catalog_nodes, catalog_node, catalog_node_services, catalog_services, catalog_service;
Read node_health, name_health, name_checks, checks_in_state, leader;

}  // namespace consul_sync::mocks::reads
