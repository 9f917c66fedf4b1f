#include "source/agent_node.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/interfaces.h"
#include "base/text.h"
#include "consul/endpoint.h"
#include "consul/nodes.h"

namespace consul_sync::source {
namespace {

// `exec` starts its command only after the first question, so a hanging agent must not hold it up for long.
constexpr Duration longest_question = std::chrono::seconds{2};
constexpr Duration refresh_while_away = std::chrono::milliseconds{500};
constexpr Duration refresh_once_told = std::chrono::seconds{30};
// The agent logs every denied request as an error.
constexpr Duration refresh_once_denied = std::chrono::minutes{5};

http::Endpoint endpoint_of(const AgentConfig& agent) {
  return consul::parse_endpoint(agent.address, agent.use_tls).value_or(http::Endpoint{});
}

/// Few tokens may read the agent itself, but most may read its node, which is then the member on this host.
Result<std::string> ask_for_address(const AgentConfig& agent) {
  auto told = consul::node_address(agent);
  if (told || told.error().kind != Error::Kind::denied) return told;
  auto members = consul::member_addresses(agent).value_or(std::vector<std::string>{});
  const auto own = addresses_of_this_host();
  std::erase_if(members, [&](const std::string& member) {
    return std::ranges::count(own, member, &InterfaceAddress::address) == 0;
  });
  if (members.size() != 1) return told;
  return members.front();
}

class AddressFollower final : public Source {
 public:
  AddressFollower(std::unique_ptr<Source> source, std::shared_ptr<AgentNode> node)
      : source_(std::move(source)), node_(std::move(node)) {}

  [[nodiscard]] Wakeup wakeup() const override {
    auto next = source_->wakeup();
    next.add({.deadline = node_->next_refresh()});
    // Another source's follower may have found a change since the last poll.
    if (node_->changes() != changes_seen_) next.deadline = TimePoint::min();
    return next;
  }

  std::optional<SourceUpdate> poll(TimePoint now) override {
    node_->refresh(now);
    if (const auto changes = node_->changes(); std::exchange(changes_seen_, changes) != changes) reload();
    return source_->poll(now);
  }

  void reload() override { source_->reload(); }

 private:
  std::unique_ptr<Source> source_;
  std::shared_ptr<AgentNode> node_;
  std::size_t changes_seen_{};
};

}  // namespace

AgentNode::AgentNode(AgentConfig agent, Log log) : agent_(std::move(agent)), log_(std::move(log)) {
  agent_.timeout = std::min(agent_.timeout, longest_question);
}

std::string AgentNode::address() {
  const std::scoped_lock lock{mutex_};
  if (address_.empty()) ask(TimePoint::clock::now());
  return address_;
}

bool AgentNode::is_remote() {
  if (is_reached_on_this_host()) return false;
  const auto known = address();
  const std::scoped_lock lock{mutex_};
  // A unix socket may have been mounted into a container, and an agent in a container may advertise its host.
  if (is_told_ && !is_loopback(known)) return !is_this_host(known);
  return !endpoint_of(agent_).is_local();
}

void AgentNode::refresh(TimePoint now) {
  const std::scoped_lock lock{mutex_};
  if (now >= next_refresh_) ask(now);
}

TimePoint AgentNode::next_refresh() const {
  const std::scoped_lock lock{mutex_};
  return next_refresh_;
}

std::size_t AgentNode::changes() const {
  const std::scoped_lock lock{mutex_};
  return changes_;
}

void AgentNode::ask(TimePoint now) {
  const auto told = ask_for_address(agent_);
  const bool is_denied = !told && told.error().kind == Error::Kind::denied;
  is_told_ = is_told_ || told.has_value();
  const auto before = std::exchange(address_, told.value_or(is_told_ ? address_ : guess()));
  if (!before.empty() && before != address_) {
    ++changes_;
    log_(LogLevel::info,
         fmt::format("the node's address is {}, and not {}", printable(address_), printable(before)));
  }
  if (is_denied && !is_told_ && !std::exchange(has_warned_, true)) {
    log_(LogLevel::warning,
         fmt::format("the agent will not tell its node's address, so it is taken to be {}; give the token "
                     "agent:read for this node",
                     printable(address_)));
  }
  // A question that timed out must leave the caller's thread time for its other work.
  const auto while_away = refresh_while_away + 10 * (TimePoint::clock::now() - now);
  next_refresh_ = now + (is_denied ? refresh_once_denied : is_told_ ? refresh_once_told : while_away);
}

std::string AgentNode::guess() const {
  const auto endpoint = endpoint_of(agent_);
  if (!endpoint.is_local() && !is_reached_on_this_host()) return endpoint.host;
  return default_route_address().value_or(loopback);
}

bool AgentNode::is_reached_on_this_host() const {
  const auto endpoint = endpoint_of(agent_);
  return endpoint.scheme != http::Endpoint::Scheme::unix_socket && is_this_host(endpoint.host);
}

std::unique_ptr<Source> following_address(std::unique_ptr<Source> source, std::shared_ptr<AgentNode> node) {
  return std::make_unique<AddressFollower>(std::move(source), std::move(node));
}

}  // namespace consul_sync::source
