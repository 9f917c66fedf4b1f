#pragma once

#include <string_view>

#include "agent/answer.h"
#include "consul_sync/mocks/fake_agent.h"

// What the agent refuses and what it fills in. These rules are kept apart from the product's own validation
// and IDs on purpose: a fake that shared them could not show them wrong.

namespace consul_sync::mocks {

Answer<> admit(const Service& service, Profile profile);
Answer<> admit(const Check& check, Profile profile);

/// A sidecar's meta and tagged addresses are looked at later than the rest, and refused with 500.
Answer<> admit_late(const Service& service);

/// Gives a service its ID, its checks their IDs and names, and an IP address its tagged forms.
void fill_in(Service& service);

/// The service that `parent.sidecar` becomes, not yet filled in. `port` is for one that declares none.
Service sidecar_of(const Service& parent, int port);
ServiceId sidecar_id_of(const ServiceId& parent);

Refusal unknown_field(std::string_view name);

}  // namespace consul_sync::mocks
