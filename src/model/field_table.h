#pragma once

#include <string_view>
#include <tuple>
#include <type_traits>

#include "consul_sync/workload.h"

// The field table has one row for each field of a service. The register body (model/body), the reader of the
// agent's replies (consul/replies), the diff and the plan's text (plan/field_changes) all walk this table, so
// a new row is sent, read back, compared and shown with no further code.
//
// A few parts of a service have no row, because each of those users treats them in a way of its own: the ID,
// the name, the checks, the sidecar, the token, the namespace and the partition.

namespace consul_sync::field_table {

/// When the diff compares a declared value with the value that the agent lists.
enum class Compared {
  always,
  if_declared,          ///< The agent may fill in a value that is left out.
  unless_inherited,     ///< The agent fills in a value that a sidecar leaves out.
  unless_named_ports,   ///< As `unless_inherited`. The agent also fills it in from the default named port.
  unless_tag_override,  ///< As `unless_inherited`. With tag override, another tool may also change it.
  only_on_proxies,  ///< The agent lists it only for proxies and gateways, and a gateway has none to compare.
  never             ///< The agent may merge central configuration into it. An edit still changes the digest.
};

/// Where a value is in Consul's JSON: under `name`, which is inside the object `within` unless that is empty.
struct Key {
  constexpr Key(const char* key) : name(key) {}
  constexpr explicit Key(std::string_view key) : name(key) {}
  constexpr Key(const char* object, const char* key) : within(object), name(key) {}

  std::string_view within;
  std::string_view name;
};

template <class Parent, class Value>
struct Row {
  constexpr Row(std::string_view field_name, Key json_key, Value Parent::* field,
                Compared when = Compared::always)
      : name(field_name), key(json_key), member(field), compared(when) {}

  std::string_view name;  ///< As plans show it.
  Key key;
  Value Parent::* member;
  Compared compared;
};

/// The rows of a record. A field that is itself a record, or a collection of records, has rows of its own.
template <class T>
inline constexpr auto rows = std::tuple{};

template <>
inline constexpr auto rows<Service> = std::tuple{
    Row{"kind", "Kind", &Service::kind, Compared::unless_inherited},
    Row{"address", "Address", &Service::address, Compared::unless_inherited},
    Row{"port", "Port", &Service::port, Compared::unless_named_ports},
    Row{"ports", "Ports", &Service::ports, Compared::unless_inherited},
    Row{"socket_path", "SocketPath", &Service::socket_path, Compared::unless_inherited},
    Row{"tags", "Tags", &Service::tags, Compared::unless_tag_override},
    Row{"meta", "Meta", &Service::meta, Compared::if_declared},
    Row{"tagged_addresses", "TaggedAddresses", &Service::tagged_addresses},
    Row{"weights", "Weights", &Service::weights},
    Row{"enable_tag_override", "EnableTagOverride", &Service::enable_tag_override},
    Row{"locality", "Locality", &Service::locality, Compared::if_declared},
    Row{"connect.native", {"Connect", "Native"}, &Service::connect_native},
    Row{"proxy", "Proxy", &Service::proxy, Compared::only_on_proxies},
};

template <>
inline constexpr auto rows<Weights> = std::tuple{
    Row{"passing", "Passing", &Weights::passing},
    Row{"warning", "Warning", &Weights::warning},
};

template <>
inline constexpr auto rows<Locality> = std::tuple{
    Row{"region", "Region", &Locality::region},
    Row{"zone", "Zone", &Locality::zone},
};

template <>
inline constexpr auto rows<Proxy> = std::tuple{
    Row{"destination_service_name", "DestinationServiceName", &Proxy::destination_service_name,
        Compared::if_declared},
    Row{"destination_service_id", "DestinationServiceID", &Proxy::destination_service_id,
        Compared::if_declared},
    Row{"local_service_address", "LocalServiceAddress", &Proxy::local_service_address, Compared::if_declared},
    Row{"local_service_port", "LocalServicePort", &Proxy::local_service_port, Compared::if_declared},
    Row{"local_service_socket_path", "LocalServiceSocketPath", &Proxy::local_service_socket_path,
        Compared::if_declared},
    Row{"upstreams", "Upstreams", &Proxy::upstreams},
    Row{"expose.checks", {"Expose", "Checks"}, &Proxy::expose_checks, Compared::never},
    Row{"expose.paths", {"Expose", "Paths"}, &Proxy::exposed_paths, Compared::never},
    Row{"mesh_gateway.mode", {"MeshGateway", "Mode"}, &Proxy::mesh_gateway, Compared::never},
    Row{"mode", "Mode", &Proxy::mode, Compared::never},
    Row{"transparent_proxy.outbound_listener_port",
        {"TransparentProxy", "OutboundListenerPort"},
        &Proxy::outbound_listener_port,
        Compared::never},
    Row{"transparent_proxy.dialed_directly",
        {"TransparentProxy", "DialedDirectly"},
        &Proxy::dialed_directly,
        Compared::never},
    Row{"config", "Config", &Proxy::config, Compared::never},
    Row{"envoy_extensions", "EnvoyExtensions", &Proxy::envoy_extensions, Compared::never},
    Row{"access_logs", "AccessLogs", &Proxy::access_logs, Compared::never},
};

// The records below are items of a collection. A plan shows each item as one line, and the diff compares
// those lines. The lines are written in plan/field_changes.cpp.

template <>
inline constexpr auto rows<NamedPort> = std::tuple{
    Row{"name", "Name", &NamedPort::name},
    Row{"port", "Port", &NamedPort::port},
    Row{"default", "Default", &NamedPort::is_default},
};

template <>
inline constexpr auto rows<TaggedAddress> = std::tuple{
    Row{"address", "Address", &TaggedAddress::address},
    Row{"port", "Port", &TaggedAddress::port},
};

template <>
inline constexpr auto rows<Upstream> = std::tuple{
    Row{"destination_name", "DestinationName", &Upstream::destination_name},
    Row{"local_bind_port", "LocalBindPort", &Upstream::local_bind_port},
    Row{"local_bind_socket_path", "LocalBindSocketPath", &Upstream::local_bind_socket_path},
    Row{"local_bind_address", "LocalBindAddress", &Upstream::local_bind_address, Compared::never},
    Row{"local_bind_socket_mode", "LocalBindSocketMode", &Upstream::local_bind_socket_mode, Compared::never},
    Row{"destination_type", "DestinationType", &Upstream::destination_type, Compared::never},
    Row{"destination_namespace", "DestinationNamespace", &Upstream::destination_namespace, Compared::never},
    Row{"destination_partition", "DestinationPartition", &Upstream::destination_partition, Compared::never},
    Row{"destination_peer", "DestinationPeer", &Upstream::destination_peer, Compared::never},
    Row{"destination_port", "DestinationPort", &Upstream::destination_port, Compared::never},
    Row{"datacenter", "Datacenter", &Upstream::datacenter, Compared::never},
    Row{"mesh_gateway.mode", {"MeshGateway", "Mode"}, &Upstream::mesh_gateway, Compared::never},
    Row{"config", "Config", &Upstream::config, Compared::never},
};

template <>
inline constexpr auto rows<ExposedPath> = std::tuple{
    Row{"path", "Path", &ExposedPath::path, Compared::never},
    Row{"local_path_port", "LocalPathPort", &ExposedPath::local_path_port, Compared::never},
    Row{"listener_port", "ListenerPort", &ExposedPath::listener_port, Compared::never},
    Row{"protocol", "Protocol", &ExposedPath::protocol, Compared::never},
};

template <class T>
concept Record = (std::tuple_size_v<decltype(rows<T>)> != 0);

template <class T>
concept Enumeration = std::is_enum_v<T>;

/// Calls `visit(row)` for each row of the record, in the order of the table.
template <Record T, class Visit>
void for_each_row(Visit visit) {
  std::apply([&](const auto&... row) { (visit(row), ...); }, rows<T>);
}

}  // namespace consul_sync::field_table
