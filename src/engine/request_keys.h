#pragma once

#include <compare>
#include <string>
#include <vector>

#include "plan/next_step.h"

namespace consul_sync {

/// Something on the agent that a request may change. Two writes that share a key never run at the same time,
/// and after a write has failed, the cache is not trusted about its keys until the next list.
struct RequestKey {
  enum class Kind { service, check };

  Kind kind{};
  std::string id;

  friend std::strong_ordering operator<=>(const RequestKey&, const RequestKey&) = default;
};

using RequestKeys = std::vector<RequestKey>;

/// A service shares its key with its sidecar, and with IDs that differ from it in case alone.
RequestKey key_of(const ServiceId& service);
RequestKey key_of(const CheckId& check);

/// Returns the keys of this ID's next step.
RequestKeys keys_of(const ServiceId& id, const Step& step, const Observed& observed);

bool share_a_key(const RequestKeys& a, const RequestKeys& b);

}  // namespace consul_sync
