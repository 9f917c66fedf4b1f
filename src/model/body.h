#pragma once

#include <optional>
#include <string>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

namespace consul_sync {

/// The JSON for `/v1/agent/service/register`. Unset fields are left out, because an agent refuses a field
/// that it does not know even when it is empty. It holds no token. It fails on text that is not UTF-8 and on
/// bad `OpaqueJson`. Digests are taken over this text, so the bytes for a given service must not change.
Result<std::string> register_body(const Service& service);

/// The same with the sidecar's own token, which Consul takes in the body. Only a request may hold this text:
/// it must not be printed or hashed.
Result<std::string> register_body_with_sidecar_token(const Service& service);

/// The JSON for `/v1/agent/check/register`.
Result<std::string> register_body(const ServiceId& service, const Check& check);

/// The JSON for `/v1/agent/check/update`. Bytes of the output that are not UTF-8 become U+FFFD.
std::string ttl_update_body(Health health, const std::string& output);

/// How long a result of a check that consul-sync runs stays valid without a further one.
Duration time_between_results(const Check& check);

/// The TTL that the agent is given for this check, if it is a TTL check there.
std::optional<Duration> ttl_of(const Check& check);

}  // namespace consul_sync
