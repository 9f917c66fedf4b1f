#pragma once

#include <string_view>

#include "agent/answer.h"
#include "consul_sync/mocks/fake_agent.h"

// What the agent refuses and what it fills in. These rules share no code with the product's validation and
// IDs, because a fake that shared them could not reveal their mistakes.

namespace consul_sync::mocks {

Answer<> admit(const Service& service, Profile profile);
Answer<> admit(const Check& check, Profile profile);

/// The agent checks tagged addresses and a sidecar's meta later than the rest, and refuses them with 500.
Answer<> admit_late(const Service& service, Profile profile);

/// Fills in the service's ID and default port, its checks' IDs and names, and the tagged addresses for an IP.
void fill_in(Service& service);

/// The service that `parent.sidecar` becomes, not yet filled in. It gets `port` if it declares none.
Service sidecar_of(const Service& parent, int port, Profile profile);
ServiceId sidecar_id_of(const ServiceId& parent);

Refusal unknown_field(std::string_view name);

}  // namespace consul_sync::mocks
