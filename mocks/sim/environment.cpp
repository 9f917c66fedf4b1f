#include "sim/environment.h"

#include <utility>

#include "base/text.h"

namespace consul_sync::mocks {

Environment::Environment(FakeOptions options) : agent(std::move(options)), core(Core::of(agent)) {
  core->on_delay = [this](Duration delay) { reply_delay = delay; };
}

void Environment::stall(Duration duration) {
  agent.clock().advance(duration);
  stalled_until_ = now();
  role_bound.time_passed(node().local, now());
  disturbances.add(now());
}

Secret Environment::create_token(Secret token) {
  if (node().acl.is_on() && !is_deleted(token)) {
    agent.set_token(token,
                    {.service_prefixes = {{"", Access::write}}, .node = Access::read, .agent = Access::read});
  }
  return token;
}

void Environment::delete_token(const Secret& token) {
  if (!node().acl.is_on()) return;
  agent.delete_token(token);
  deleted_tokens_.emplace(token.reveal(), next_event());
  disturbances.add(now());
}

bool Environment::was_deleted(const Secret& token, LogicalTime by) const {
  const auto found = deleted_tokens_.find(token.reveal());
  return found != deleted_tokens_.end() && found->second <= by;
}

bool are_case_twins(const ServiceId& a, const ServiceId& b) {
  return a.str().size() == b.str().size() && a != b && lowercase(a.str()) == lowercase(b.str());
}

std::shared_ptr<const Service> catalog_entry(const Node& node, const ServiceId& id) {
  const auto found = node.catalog.services().find(lowercase(id.str()));
  return found == node.catalog.services().end() ? nullptr : found->second.service;
}

}  // namespace consul_sync::mocks
