#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "agent/answer.h"
#include "consul_sync/mocks/fake_agent.h"

namespace consul_sync::mocks {

using Access = Policy::Access;

/// Who is asking, and what they may do.
struct Caller {
  Secret token{};
  const Policy* policy{};                                             ///< Null if everything is allowed.
  std::string_view accessor{"00000000-0000-0000-0000-000000000001"};  ///< The token's public ID.

  [[nodiscard]] bool may_on_service(Access access, const std::string& name) const;
  [[nodiscard]] bool may_on_node(Access access) const { return policy == nullptr || policy->node >= access; }
  [[nodiscard]] bool may_on_agent(Access access) const {
    return policy == nullptr || policy->agent >= access;
  }
  [[nodiscard]] bool may_on_mesh(Access access) const { return policy == nullptr || policy->mesh >= access; }
  /// A check with no service belongs to the node.
  [[nodiscard]] bool may_on_check(Access access, const std::string& service_name) const {
    return service_name.empty() ? may_on_node(access) : may_on_service(access, service_name);
  }
};

class Acl {
 public:
  explicit Acl(Secret management_token) : management_token_(std::move(management_token)) {}

  [[nodiscard]] bool is_on() const { return !management_token_.empty(); }
  void set(const Secret& token, Policy policy) { policies_[token.reveal()] = std::move(policy); }
  void erase(const Secret& token) { policies_.erase(token.reveal()); }

  /// Looks the token up as the servers do. The result is valid until the tokens next change.
  [[nodiscard]] Answer<Caller> identify(const Secret& token) const;
  /// Looks it up as the agent does. Without servers, a token that the agent has not cached may do nothing.
  Answer<Caller> identify_on_agent(const Secret& token, bool has_servers);

 private:
  Secret management_token_;
  std::map<std::string, Policy> policies_;
  std::set<std::string> cached_;
};

inline tl::unexpected<Refusal> permission_denied() { return refuse(403, "Permission denied"); }

}  // namespace consul_sync::mocks
