#include "agent/acl.h"

namespace consul_sync::mocks {

bool Caller::may_on_service(Access access, const std::string& name) const {
  if (policy == nullptr) return true;
  if (const auto exact = policy->services.find(name); exact != policy->services.end()) {
    return exact->second >= access;
  }
  // The map is sorted, so the last prefix that matches is the longest.
  auto granted = Access::deny;
  for (const auto& [prefix, rule] : policy->service_prefixes) {
    if (name.starts_with(prefix)) granted = rule;
  }
  return granted >= access;
}

Answer<Caller> Acl::identify(const Secret& token) const {
  static const Policy anonymous;
  if (!is_on() || token == management_token_) return Caller{token};
  if (const auto known = policies_.find(token.reveal()); known != policies_.end()) {
    return Caller{token, &known->second};
  }
  if (token.empty()) return Caller{token, &anonymous};
  return refuse(403, "ACL not found");
}

Answer<Caller> Acl::identify_on_agent(const Secret& token, bool has_servers) {
  static const Policy nothing_allowed;
  auto caller = identify(token);
  if (!caller || caller->policy == nullptr) return caller;
  if (has_servers) cached_.insert(token.reveal());
  if (!has_servers && !cached_.contains(token.reveal()))
    return Caller{token, &nothing_allowed, "primary-dc-down"};
  return caller;
}

}  // namespace consul_sync::mocks
