#pragma once

#include "agent/mesh_admission.h"
#include "consul_sync/mocks/fake_agent.h"

namespace consul_sync::mocks {

/// The servers' configuration entries for proxies and gateways, as far as the fake has them: one
/// `proxy-defaults` entry with a mesh gateway mode.
class CentralConfig {
 public:
  explicit CentralConfig(const FakeOptions& options)
      : profile_(options.profile), enabled_(options.central_service_config || profile_ == Profile::current) {}

  void set_proxy_defaults(MeshGatewayMode mode) { default_mode_ = mode; }

  /// Whether the agent asks the servers for this service's configuration when it is registered.
  [[nodiscard]] bool applies_to(const Service& service) const {
    return enabled_ && is_proxy_or_gateway(service.kind, profile_);
  }

  void merge_into(Proxy& proxy) const;

 private:
  Profile profile_;
  bool enabled_;
  MeshGatewayMode default_mode_{};
};

}  // namespace consul_sync::mocks
