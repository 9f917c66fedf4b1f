#include "model/mesh_rules.h"

#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/text.h"
#include "model/mesh.h"
#include "model/words.h"

namespace consul_sync {
namespace {

/// Which releases of Consul refuse a service that breaks a rule. With `none`, the problem's text says what
/// happens.
enum class RefusedBy { all, current, v1_7, none };

auto destination_of(const Upstream& upstream) {
  return std::tie(upstream.destination_type, upstream.destination_name, upstream.destination_namespace,
                  upstream.destination_partition, upstream.destination_peer, upstream.destination_port,
                  upstream.datacenter);
}

std::string local_bind_of(const Upstream& upstream) {
  if (upstream.local_bind_port == 0) return upstream.local_bind_socket_path;
  return host_and_port(upstream.local_bind_address.empty() ? "127.0.0.1" : upstream.local_bind_address,
                       upstream.local_bind_port);
}

/// Checks one service, or one sidecar.
class MeshChecker {
 public:
  MeshChecker(const Service& service, bool is_sidecar, std::vector<MeshProblem>& found)
      : service_(service),
        is_sidecar_(is_sidecar),
        kind_(is_sidecar && service.kind == ServiceKind::typical ? ServiceKind::connect_proxy : service.kind),
        // Consul 1.7 checks no sidecar, and knows no kind of gateway but the mesh gateway.
        refused_by_(!is_sidecar && (kind_ == ServiceKind::connect_proxy || kind_ == ServiceKind::mesh_gateway)
                        ? RefusedBy::all
                        : RefusedBy::current),
        found_(found) {}

  void run() {
    if (kind_ == ServiceKind::typical) {
      check_ordinary_service();
    } else if (kind_ == ServiceKind::connect_proxy) {
      check_proxy();
    } else {
      check_gateway();
    }
    if (kind_ != ServiceKind::typical && !service_.ports.empty()) {
      report(RefusedBy::all, Field::ports, "a proxy or gateway cannot have named ports; give it one port");
    }
    if (kind_ != ServiceKind::connect_proxy && service_.connect_native && !has_port_or_socket()) {
      report(RefusedBy::current, Field::native, "a Connect-native service needs a port or a socket_path");
    }
    if (kind_ != ServiceKind::typical && service_.proxy && !service_.proxy->envoy_extensions.text.empty()) {
      report(RefusedBy::none, Field::envoy_extensions,
             "the agent replaces envoy_extensions with those of its central configuration; set them in a "
             "service-defaults or proxy-defaults entry");
    }
  }

 private:
  using Field = Violation::Field;

  void report(RefusedBy refused_by, Field field, std::string text, std::optional<std::size_t> item = {}) {
    if (refused_by == RefusedBy::current) text += "; current Consul refuses this, though 1.7 accepts it";
    if (refused_by == RefusedBy::v1_7) text += "; Consul 1.7 refuses this, though current Consul accepts it";
    const auto severity =
        refused_by == RefusedBy::all ? MeshProblem::Severity::error : MeshProblem::Severity::warning;
    found_.push_back({severity, is_sidecar_, field, item, std::move(text)});
  }

  [[nodiscard]] bool has_port_or_socket() const {
    return service_.port != 0 || !service_.socket_path.empty();
  }

  void check_ordinary_service() {
    if (service_.proxy && *service_.proxy != Proxy{}) {
      report(RefusedBy::none, Field::proxy,
             R"(its proxy block has no effect without a kind; set kind = "connect-proxy", or move the block )"
             "into connect.sidecar_service");
    }
    if (service_.sidecar && !service_.ports.empty()) {
      report(RefusedBy::none, Field::ports, "only Consul Enterprise accepts named ports beside a sidecar");
    }
  }

  void check_proxy() {
    const auto& destination = service_.proxy ? service_.proxy->destination_service_name : std::string{};
    // The agent gives a sidecar its destination and its port.
    if (!is_sidecar_ && destination.find_first_not_of(" \t\r\n") == std::string::npos) {
      report(refused_by_, Field::kind, "a connect-proxy needs proxy.destination_service_name");
    }
    if (!is_sidecar_ && !has_port_or_socket() && service_.ports.empty()) {
      report(refused_by_, Field::kind, "a connect-proxy needs a port or a socket_path");
    }
    if (destination == "*")
      report(RefusedBy::current, Field::proxy, R"(a proxy's destination cannot be "*")");
    if (service_.connect_native) report(refused_by_, Field::native, "a proxy cannot also be Connect-native");
    if (!service_.proxy) return;
    check_upstreams(service_.proxy->upstreams);
    check_exposed_paths(service_.proxy->exposed_paths);
  }

  void check_upstreams(const std::vector<Upstream>& upstreams) {
    std::set<decltype(destination_of(upstreams.front()))> destinations;
    std::set<std::string> binds;
    for (std::size_t i = 0; i < upstreams.size(); ++i) {
      const auto& upstream = upstreams[i];
      const auto refuse = [&](RefusedBy refused_by, std::string_view what) {
        report(refused_by, Field::upstream,
               fmt::format("upstream {} {}", in_quotes(upstream.destination_name), what), i);
      };
      if (upstream.destination_name.empty()) refuse(refused_by_, "needs a destination_name");
      if (upstream.destination_name == "*") refuse(RefusedBy::current, "cannot be a wildcard");
      if (!destinations.insert(destination_of(upstream)).second) refuse(refused_by_, "is declared twice");
      if (!upstream.destination_port.empty()) {
        refuse(RefusedBy::none, "has a destination_port, which only Consul Enterprise 2.0 or later accepts");
      }
      // Consul 1.7 refuses sockets and peers as unknown fields, even on a sidecar.
      if (!upstream.destination_peer.empty() && !upstream.datacenter.empty()) {
        refuse(RefusedBy::all, "cannot have both a destination_peer and a datacenter");
      }
      if (!has_local_bind(upstream)) {
        refuse(refused_by_, "needs a local_bind_port or a local_bind_socket_path");
      } else if (upstream.local_bind_port != 0 && !upstream.local_bind_socket_path.empty()) {
        refuse(RefusedBy::all, "cannot have both a local_bind_port and a local_bind_socket_path");
      } else if (const auto bind = local_bind_of(upstream); !binds.insert(bind).second) {
        refuse(upstream.local_bind_port == 0 ? RefusedBy::all : refused_by_,
               fmt::format("listens on {}, as an earlier upstream does", printable(bind)));
      }
    }
  }

  void check_exposed_paths(const std::vector<ExposedPath>& exposed_paths) {
    std::set<int> listeners;
    std::set<std::string_view> paths;
    for (std::size_t i = 0; i < exposed_paths.size(); ++i) {
      const auto& exposed = exposed_paths[i];
      const auto refuse = [&](RefusedBy refused_by, std::string_view what) {
        report(refused_by, Field::exposed_path,
               fmt::format("exposed path {} {}", in_quotes(exposed.path), what), i);
      };
      if (exposed.path.empty()) {
        refuse(refused_by_, "needs a path");
      } else if (!paths.insert(exposed.path).second && !is_sidecar_) {
        refuse(RefusedBy::v1_7, "is declared twice");
      }
      if (exposed.listener_port == 0) {
        refuse(refused_by_, "needs a listener_port");
      } else if (!listeners.insert(exposed.listener_port).second) {
        refuse(refused_by_,
               fmt::format("listens on port {}, as an earlier path does", exposed.listener_port));
      }
      if (const auto protocol = lowercase(exposed.protocol);
          !protocol.empty() && protocol != "http" && protocol != "http2") {
        refuse(refused_by_, fmt::format("has the protocol {}, and not http or http2", in_quotes(protocol)));
      }
    }
  }

  void check_gateway() {
    const auto refuse = [&](Field field, std::string_view what) {
      report(refused_by_, field, fmt::format("a service of kind {} {}", to_word(kind_), what));
    };
    if (is_sidecar_) return refuse(Field::kind, "cannot be a sidecar");
    const bool needs_port = kind_ == ServiceKind::mesh_gateway || kind_ == ServiceKind::terminating_gateway;
    if (needs_port && service_.port == 0 && service_.ports.empty()) refuse(Field::kind, "needs a port");
    if (service_.sidecar) refuse(Field::sidecar, "cannot have a sidecar");
    if (!service_.proxy) return;
    const auto& proxy = *service_.proxy;
    if (!proxy.upstreams.empty()) refuse(Field::proxy, "cannot have upstreams");
    if (!proxy.destination_service_name.empty() || !proxy.destination_service_id.empty()) {
      refuse(Field::proxy, "cannot have a destination service");
    }
    if (!proxy.local_service_address.empty() || proxy.local_service_port != 0 ||
        !proxy.local_service_socket_path.empty()) {
      refuse(Field::proxy, "cannot have a local service address, port or socket");
    }
  }

  const Service& service_;
  bool is_sidecar_;
  ServiceKind kind_;
  // Which Consul releases enforce the common rules on this service.
  RefusedBy refused_by_;
  std::vector<MeshProblem>& found_;
};

}  // namespace

std::vector<MeshProblem> mesh_problems_of(const Service& service) {
  std::vector<MeshProblem> found;
  MeshChecker{service, false, found}.run();
  if (service.sidecar) MeshChecker{*service.sidecar, true, found}.run();
  return found;
}

}  // namespace consul_sync
