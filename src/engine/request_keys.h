#pragma once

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
  std::string spelling{};  ///< A service's `id` is in lower case, and this is not. Comparisons ignore it.

  bool operator==(const RequestKey& other) const { return kind == other.kind && id == other.id; }
  bool operator<(const RequestKey& other) const {
    return kind != other.kind ? kind < other.kind : id < other.id;
  }
};

using RequestKeys = std::vector<RequestKey>;

/// A service shares its key with its sidecar, and with IDs that differ from it in case alone.
RequestKey key_of(const ServiceId& service);
RequestKey key_of(const CheckId& check);

/// Returns the keys of this ID's next step.
RequestKeys keys_of(const ServiceId& id, const Step& step, const Observed& observed);

bool share_a_key(const RequestKeys& a, const RequestKeys& b);

}  // namespace consul_sync
