#pragma once

#include <string>

#include "agent/answer.h"
#include "consul_sync/mocks/fake_agent.h"

// Request bodies. A field that the profile does not know is refused, even when it is empty.

namespace consul_sync::mocks {

Answer<> decode_service(const std::string& body, Profile profile, Service& service);
Answer<> decode_check(const std::string& body, Profile profile, ServiceId& service, Check& check);
Answer<> decode_check_update(const std::string& body, Health& health, std::string& output);

}  // namespace consul_sync::mocks
