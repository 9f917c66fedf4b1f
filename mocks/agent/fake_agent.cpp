#include "consul_sync/mocks/fake_agent.h"

#include <utility>

#include "agent/core.h"

namespace consul_sync::mocks {

FakeAgent::FakeAgent(FakeOptions options) : core_(std::make_shared<Core>(std::move(options))) {}

std::unique_ptr<Agent> FakeAgent::connect(Secret token) const {
  return connect_in_process(core_, std::move(token), false);
}

std::unique_ptr<Agent> FakeAgent::backdoor() const {
  return connect_in_process(core_, core_->options().management_token, true);
}

ManualClock& FakeAgent::clock() const { return core_->clock(); }

std::vector<Service> FakeAgent::services() const {
  std::vector<Service> all;
  core_->with_node([&](const Node& node) {
    for (const auto& [id, held] : node.local.services()) all.push_back(*held.service);
  });
  return all;
}

std::vector<CheckState> FakeAgent::checks() const {
  std::vector<CheckState> all;
  core_->with_node([&](const Node& node) {
    for (const auto& [id, held] : node.local.checks()) all.push_back(held.state);
  });
  return all;
}

CatalogNode FakeAgent::catalog() const {
  CatalogNode all;
  core_->with_node([&](const Node& node) {
    for (const auto& [key, listed] : node.catalog.services()) all.services.push_back(*listed.service);
    for (const auto& [key, listed] : node.catalog.checks()) all.checks.push_back(listed.state);
  });
  return all;
}

void FakeAgent::set_probe_result(const std::string& target, Health health) {
  core_->with_node([&](Node& node) { node.local.set_probe_result(target, health); });
}

void FakeAgent::set_token(const Secret& token, Policy policy) {
  core_->with_node([&](Node& node) { node.acl.set(token, std::move(policy)); });
}

void FakeAgent::delete_token(const Secret& token) {
  core_->with_node([&](Node& node) { node.acl.erase(token); });
}

void FakeAgent::set_servers(Servers servers) {
  core_->with_node([&](Node& node) { node.servers = servers; });
}

void FakeAgent::set_catalog_tags(const ServiceId& id, Tags tags) {
  core_->with_node([&](Node& node) { node.catalog.set_tags(id, std::move(tags)); });
}

void FakeAgent::set_proxy_defaults(MeshGatewayMode mesh_gateway) {
  core_->with_node([&](Node& node) {
    node.central_config.set_proxy_defaults(mesh_gateway);
    Api::replay_proxies(node);
  });
}

void FakeAgent::block_endpoints(std::set<Operation> operations) {
  core_->with_node([&](Node& node) { node.blocked = std::move(operations); });
}

void FakeAgent::stop() { core_->stop(); }

void FakeAgent::restart(Data data) { core_->restart(data); }

void FakeAgent::reset() { core_->reset(); }

void FakeAgent::inject(Fault fault) { core_->inject(std::move(fault)); }

std::vector<Fault> FakeAgent::faults() const { return core_->faults(); }

void FakeAgent::clear_faults() { core_->clear_faults(); }

std::vector<LoggedRequest> FakeAgent::requests() const { return core_->requests(); }

void FakeAgent::clear_requests() { core_->clear_requests(); }

}  // namespace consul_sync::mocks
