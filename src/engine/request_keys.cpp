#include "engine/request_keys.h"

#include <algorithm>

#include "base/text.h"
#include "model/ids.h"
#include "model/registration.h"

namespace consul_sync {

RequestKey key_of(const ServiceId& service) {
  ServiceId family{lowercase(service.str())};
  while (auto parent = parent_of_sidecar(family)) family = std::move(*parent);
  return {RequestKey::Kind::service, family.str(), service.str().substr(0, family.str().size())};
}

RequestKey key_of(const CheckId& check) { return {RequestKey::Kind::check, check.str()}; }

RequestKeys keys_of(const ServiceId& id, const Step& step, const Observed& observed) {
  RequestKeys keys{key_of(id)};
  const auto* action = std::get_if<Action>(&step);
  if (action == nullptr || !registers(*action)) return keys;
  for (const auto& reset : resets_of(*action))
    keys.insert(keys.end(), {key_of(reset.check), key_of(reset.holder)});
  // A chosen ID that no service holds yet could be taken by two writes at once.
  for (const auto* part : with_sidecar(service_of(*action))) {
    for (const auto& check : part->checks) {
      if (!is_hashed(check.id) && observed.find_check(check.id) == nullptr) keys.push_back(key_of(check.id));
    }
  }
  return keys;
}

bool share_a_key(const RequestKeys& a, const RequestKeys& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

}  // namespace consul_sync
