#include "engine/request_keys.h"

#include <algorithm>

#include "base/text.h"
#include "model/ids.h"
#include "model/registration.h"

namespace consul_sync {
namespace {

void add_check_keys(RequestKeys& keys, const Service& sent, const std::vector<CheckReset>& resets,
                    const Observed& observed) {
  for (const auto& reset : resets) {
    keys.push_back(key_of(reset.check));
    keys.push_back(key_of(reset.holder));
  }
  // A chosen ID that no service holds yet could be taken by two writes at once.
  for (const auto* part : with_sidecar(sent)) {
    for (const auto& check : part->checks) {
      if (!is_hashed(check.id) && observed.find_check(check.id) == nullptr) keys.push_back(key_of(check.id));
    }
  }
}

}  // namespace

RequestKey key_of(const ServiceId& service) {
  ServiceId family{lowercase(service.str())};
  while (auto parent = parent_of_sidecar(family)) family = std::move(*parent);
  return {RequestKey::Kind::service, family.str()};
}

RequestKey key_of(const CheckId& check) { return {RequestKey::Kind::check, check.str()}; }

RequestKeys keys_of(const ServiceId& id, const Step& step, const Observed& observed) {
  RequestKeys keys{key_of(id)};
  const auto* action = std::get_if<Action>(&step);
  if (const auto* registration = std::get_if<Register>(action))
    add_check_keys(keys, registration->service, registration->resets, observed);
  if (const auto* update = std::get_if<Update>(action))
    add_check_keys(keys, update->service, update->resets, observed);
  return keys;
}

bool share_a_key(const RequestKeys& a, const RequestKeys& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

}  // namespace consul_sync
