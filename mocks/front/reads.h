#pragma once

#include "front/query.h"

// The GET routes.

namespace consul_sync::mocks::reads {

using Read = Answer<http::Reply>(const Api& api, const Query& query);

Read self, services, checks, service, service_health, named_services_health;
Read catalog_node, catalog_node_services, catalog_services, node_health, name_health;

}  // namespace consul_sync::mocks::reads
