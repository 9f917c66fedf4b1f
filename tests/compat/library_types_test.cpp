// A program may initialise the public structs by position, so a new field goes last. This file lists each
// struct's fields as release 0.1.0 had them.

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include <consul_sync/agent.h>
#include <consul_sync/check.h>
#include <consul_sync/connect.h>
#include <consul_sync/jobspec.h>
#include <consul_sync/mocks/fake_agent.h>
#include <consul_sync/mocks/fault.h>
#include <consul_sync/proxy.h>
#include <consul_sync/registrar.h>
#include <consul_sync/result.h>
#include <consul_sync/types.h>
#include <consul_sync/workload.h>
#include <doctest/doctest.h>

namespace consul_sync {
namespace {

using namespace std::chrono_literals;

template <class Struct, class Value>
struct FieldValue {
  Value Struct::* field;
  Value value;
};

template <class Struct, class Value>
FieldValue<Struct, Value> with(Value Struct::* field, std::type_identity_t<Value> value) {
  return {field, std::move(value)};
}

/// Initialises the struct with the values by position, and returns whether each arrived in its field. The
/// values must differ from the fields' defaults.
template <class Struct, class... Values>
bool has_fields(const FieldValue<Struct, Values>&... fields) {
  const Struct made{fields.value...};
  return ((made.*fields.field == fields.value) && ...);
}

template <class Enum>
bool in_order(std::initializer_list<Enum> enumerators) {
  return std::ranges::is_sorted(enumerators);
}

TEST_CASE("the structs for checks have the fields of 0.1.0, in order") {
  CHECK(has_fields(with(&ProbeTls::server_name, "name"), with(&ProbeTls::skip_verify, true)));
  CHECK(has_fields(with(&HttpProbe::url, "url"), with(&HttpProbe::method, "HEAD"),
                   with(&HttpProbe::headers, {{"Accept", {"a", "b"}}}), with(&HttpProbe::body, "body"),
                   with(&HttpProbe::disable_redirects, true), with(&HttpProbe::tls, {"name"})));
  CHECK(has_fields(with(&TcpProbe::target, "host:1"), with(&TcpProbe::use_tls, true),
                   with(&TcpProbe::tls, {"name"})));
  CHECK(has_fields(with(&UdpProbe::target, "host:1")));
  CHECK(has_fields(with(&GrpcProbe::target, "host:1"), with(&GrpcProbe::use_tls, true),
                   with(&GrpcProbe::tls, {"name"})));
  CHECK(has_fields(with(&H2PingProbe::target, "host:1"), with(&H2PingProbe::use_tls, false),
                   with(&H2PingProbe::tls, {"name"})));
  CHECK(has_fields(with(&TtlProbe::ttl, 1s)));
  CHECK(has_fields(with(&AgentScriptProbe::args, {"true"}),
                   with(&AgentScriptProbe::docker_container_id, "id"), with(&AgentScriptProbe::shell, "sh")));
  CHECK(has_fields(with(&LocalScriptProbe::args, {"true"})));
  CHECK(has_fields(with(&AliasProbe::service, ServiceId{"web"}), with(&AliasProbe::node, NodeName{"node"})));
  CHECK(has_fields(with(&OsServiceProbe::name, "name")));
  CHECK(has_fields(with(&CheckRestart::limit, 3), with(&CheckRestart::grace, 2s),
                   with(&CheckRestart::ignore_warnings, true)));
  CHECK(has_fields(with(&Check::name, "name"), with(&Check::probe, TtlProbe{1s}), with(&Check::interval, 2s),
                   with(&Check::timeout, 3s), with(&Check::initial_status, Health::warning),
                   with(&Check::notes, "notes"), with(&Check::success_before_passing, 1),
                   with(&Check::failures_before_warning, 2), with(&Check::failures_before_critical, 3),
                   with(&Check::output_max_size, 4), with(&Check::deregister_critical_after, 5min),
                   with(&Check::restart, {3}), with(&Check::id, CheckId{"id"})));
  CHECK(has_fields(with(&CheckState::id, CheckId{"id"}), with(&CheckState::service, ServiceId{"web"}),
                   with(&CheckState::name, "name"), with(&CheckState::type, "ttl"),
                   with(&CheckState::health, Health::passing), with(&CheckState::notes, "notes"),
                   with(&CheckState::output, "output"), with(&CheckState::node, NodeName{"node"})));
}

TEST_CASE("the structs for proxies have the fields of 0.1.0, in order") {
  CHECK(has_fields(with(&OpaqueJson::text, "{}")));
  CHECK(has_fields(with(&Upstream::destination_name, "db"), with(&Upstream::local_bind_port, 1),
                   with(&Upstream::local_bind_address, "address"),
                   with(&Upstream::local_bind_socket_path, "path"),
                   with(&Upstream::local_bind_socket_mode, "0600"),
                   with(&Upstream::destination_type, Upstream::Type::prepared_query),
                   with(&Upstream::destination_namespace, "namespace"),
                   with(&Upstream::destination_partition, "partition"),
                   with(&Upstream::destination_peer, "peer"), with(&Upstream::datacenter, "dc2"),
                   with(&Upstream::mesh_gateway, MeshGatewayMode::local), with(&Upstream::config, {"{}"})));
  CHECK(has_fields(with(&ExposedPath::path, "/"), with(&ExposedPath::local_path_port, 1),
                   with(&ExposedPath::listener_port, 2), with(&ExposedPath::protocol, "http")));
  CHECK(has_fields(
      with(&Proxy::destination_service_name, "web"), with(&Proxy::destination_service_id, ServiceId{"id"}),
      with(&Proxy::local_service_address, "address"), with(&Proxy::local_service_port, 1),
      with(&Proxy::local_service_socket_path, "path"), with(&Proxy::upstreams, {Upstream{"db"}}),
      with(&Proxy::expose_checks, true), with(&Proxy::exposed_paths, {ExposedPath{"/"}}),
      with(&Proxy::mesh_gateway, MeshGatewayMode::remote), with(&Proxy::mode, ProxyMode::direct),
      with(&Proxy::outbound_listener_port, 2), with(&Proxy::dialed_directly, true),
      with(&Proxy::config, {"1"}), with(&Proxy::envoy_extensions, {"2"}), with(&Proxy::access_logs, {"3"})));
}

TEST_CASE("the structs for workloads have the fields of 0.1.0, in order") {
  CHECK(has_fields(with(&TaggedAddress::address, "address"), with(&TaggedAddress::port, 1)));
  CHECK(has_fields(with(&Weights::passing, 2), with(&Weights::warning, 3)));
  CHECK(has_fields(with(&NamedPort::name, "http"), with(&NamedPort::port, 1),
                   with(&NamedPort::is_default, true)));
  CHECK(has_fields(with(&Locality::region, "region"), with(&Locality::zone, "zone")));
  CHECK(has_fields(with(&Canary::tags, Tags{"tag"}), with(&Canary::meta, Meta{{"k", "v"}})));
  CHECK(has_fields(with(&Service::name, "web"), with(&Service::port, 1), with(&Service::tags, {"tag"}),
                   with(&Service::address, "address"), with(&Service::meta, {{"k", "v"}}),
                   with(&Service::checks, {Check{"check"}}),
                   with(&Service::tagged_addresses, {{"wan", {"address", 2}}}),
                   with(&Service::weights, {2, 3}), with(&Service::enable_tag_override, true),
                   with(&Service::canary, Canary{{"canary"}}), with(&Service::kind, ServiceKind::api_gateway),
                   with(&Service::proxy, Proxy{"db"}), with(&Service::connect_native, true),
                   with(&Service::sidecar, Service{"sidecar"}), with(&Service::socket_path, "path"),
                   with(&Service::ports, {NamedPort{"http"}}), with(&Service::locality, Locality{"region"}),
                   with(&Service::consul_namespace, "namespace"), with(&Service::partition, "partition"),
                   with(&Service::task, "task"), with(&Service::port_label, "label"),
                   with(&Service::key, "key"), with(&Service::id, ServiceId{"id"}),
                   with(&Service::token, Secret{"token"}), with(&Service::origin, "origin")));
  CHECK(has_fields(with(&Workload::id, WorkloadId{"id"}), with(&Workload::services, {Service{"web"}}),
                   with(&Workload::canary, true)));
}

TEST_CASE("the structs for agents and registrars have the fields of 0.1.0, in order") {
  CHECK(has_fields(with(&Error::kind, Error::Kind::denied), with(&Error::message, "message")));
  CHECK(has_fields(with(&CatalogNode::services, {Service{"web"}}),
                   with(&CatalogNode::checks, {CheckState{"id"}})));
  CHECK(has_fields(with(&Watch::topic, Watch::Topic::checks), with(&Watch::node, NodeName{"node"}),
                   with(&Watch::index, 1), with(&Watch::wait, 2s)));
  CHECK(has_fields(with(&AgentConfig::address, "address"), with(&AgentConfig::token, Secret{"token"}),
                   with(&AgentConfig::token_file, "file"), with(&AgentConfig::basic_auth, Secret{"user"}),
                   with(&AgentConfig::use_tls, true), with(&AgentConfig::verify_tls, false),
                   with(&AgentConfig::ca_file, "ca"), with(&AgentConfig::ca_path, "cas"),
                   with(&AgentConfig::client_cert, "cert"), with(&AgentConfig::client_key, "key"),
                   with(&AgentConfig::tls_server_name, "name"),
                   with(&AgentConfig::consul_namespace, "namespace"),
                   with(&AgentConfig::partition, "partition"), with(&AgentConfig::timeout, 1s),
                   with(&AgentConfig::max_reply_bytes, 2), with(&AgentConfig::compress, false)));
  CHECK(has_fields(with(&Event::kind, Event::Kind::failed), with(&Event::workload, WorkloadId{"workload"}),
                   with(&Event::service, ServiceId{"id"}), with(&Event::service_name, "web"),
                   with(&Event::message, "message"), with(&Event::repeats, 1)));
  CHECK(has_fields(with(&ServiceStatus::workload, WorkloadId{"workload"}),
                   with(&ServiceStatus::id, ServiceId{"id"}), with(&ServiceStatus::name, "web"),
                   with(&ServiceStatus::state, SyncState::failing), with(&ServiceStatus::leaving, true),
                   with(&ServiceStatus::error, Error{}), with(&ServiceStatus::checks, {CheckState{"id"}}),
                   with(&ServiceStatus::health, Health::passing)));
}

TEST_CASE("the structs for jobs have the fields of 0.1.0, in order") {
  using namespace jobspec;
  CHECK(has_fields(with(&Variables::files, {"vars.hcl"}), with(&Variables::values, {{"k", "v"}})));
  CHECK(has_fields(with(&Allocation::id, "id"), with(&Allocation::index, 1),
                   with(&Allocation::host_address, "host"), with(&Allocation::address, "address"),
                   with(&Allocation::ports, {{"http", 2}}), with(&Allocation::node, {{"k", "v"}}),
                   with(&Allocation::canary, true)));
  CHECK(has_fields(with(&GroupOutline::name, "web"), with(&GroupOutline::count, 1),
                   with(&GroupOutline::dynamic_ports, {"http"}), with(&GroupOutline::services, {"web"})));
  CHECK(has_fields(with(&Placement::workload, Workload{"id"}), with(&Placement::ruled_out, "why"),
                   with(&Placement::warnings, {"warning"})));
}

TEST_CASE("the structs for the fake agent have the fields of 0.1.0, in order") {
  using namespace mocks;
  CHECK(has_fields(with(&FakeOptions::profile, Profile::current), with(&FakeOptions::node, NodeName{"node"}),
                   with(&FakeOptions::management_token, Secret{"token"}),
                   with(&FakeOptions::script_checks, true), with(&FakeOptions::probe_result, Health::passing),
                   with(&FakeOptions::pace, ManualClock::Pace::real)));
  CHECK(has_fields(with(&Policy::services, {{"web", Policy::Access::write}}),
                   with(&Policy::service_prefixes, {{"", Policy::Access::read}}),
                   with(&Policy::node, Policy::Access::read), with(&Policy::agent, Policy::Access::write)));
  CHECK(has_fields(with(&Fault::kind, Fault::Kind::drip), with(&Fault::status, 429), with(&Fault::delay, 1s),
                   with(&Fault::operations, {Operation::watch}), with(&Fault::subject, "web"),
                   with(&Fault::times, Fault::until_cleared)));
  CHECK(has_fields(with(&LoggedRequest::operation, Operation::watch), with(&LoggedRequest::id, "id"),
                   with(&LoggedRequest::status, 200), with(&LoggedRequest::fault, Fault::Kind::drip),
                   with(&LoggedRequest::at, TimePoint{1s})));
}

TEST_CASE("SyncOptions has the fields of 0.1.0, in order") {
  const SyncOptions options{Owner{"me"}, true,  {Owner{"you"}},      1s,
                            2s,          false, [](const Event&) {}, std::shared_ptr<spdlog::logger>{},
                            7U};
  CHECK((options.owner == "me" && options.adopt && options.adopt_from.at(0) == "you"));
  CHECK((options.lease == 1s && options.resync_interval == 2s && !options.watch));
  CHECK((options.on_event && !options.logger && options.seed == 7U));
}

TEST_CASE("the defaults that are not zero or empty are those of 0.1.0") {
  CHECK((H2PingProbe{}.use_tls && CheckRestart{}.grace == 1s && Weights{} == Weights{1, 1}));
  CHECK((CheckState{}.health == Health::critical && ServiceStatus{}.health == Health::critical));
  CHECK((Error{}.kind == Error::Kind::invalid && SyncOptions{}.watch));
  const AgentConfig config;
  CHECK(
      (config.address == "127.0.0.1:8500" && config.verify_tls && config.timeout == 10s && config.compress));
  CHECK(config.max_reply_bytes == 64U << 20U);
  const mocks::FakeOptions fake;
  CHECK((fake.profile == mocks::Profile::v1_7 && fake.node == "fake-node" &&
         fake.probe_result == Health::critical));
  CHECK((mocks::Fault{}.status == 500 && mocks::Fault{}.times == 1));
}

TEST_CASE("the enumerations have the values of 0.1.0, in order") {
  CHECK(in_order({Health::passing, Health::warning, Health::critical}));
  CHECK(in_order(
      {MeshGatewayMode::unset, MeshGatewayMode::none, MeshGatewayMode::local, MeshGatewayMode::remote}));
  CHECK(in_order({ProxyMode::unset, ProxyMode::direct, ProxyMode::transparent}));
  CHECK(in_order({Upstream::Type::service, Upstream::Type::prepared_query}));
  CHECK(in_order({ServiceKind::typical, ServiceKind::connect_proxy, ServiceKind::mesh_gateway,
                  ServiceKind::terminating_gateway, ServiceKind::ingress_gateway, ServiceKind::api_gateway}));
  CHECK(in_order({Watch::Topic::services, Watch::Topic::checks}));
  CHECK(in_order({SyncState::pending, SyncState::synced, SyncState::failing}));
  CHECK(in_order({Error::Kind::invalid, Error::Kind::conflict, Error::Kind::unreachable,
                  Error::Kind::no_answer, Error::Kind::garbled, Error::Kind::redirected,
                  Error::Kind::rejected, Error::Kind::denied, Error::Kind::not_found, Error::Kind::throttled,
                  Error::Kind::agent_fault, Error::Kind::timed_out, Error::Kind::cancelled}));
  CHECK(in_order({Event::Kind::registered, Event::Kind::updated, Event::Kind::repaired, Event::Kind::removed,
                  Event::Kind::evicted, Event::Kind::failed, Event::Kind::contested,
                  Event::Kind::health_changed, Event::Kind::restart_requested, Event::Kind::agent_failed,
                  Event::Kind::agent_recovered, Event::Kind::watch_failed, Event::Kind::watch_recovered}));

  using namespace mocks;
  CHECK(in_order({ManualClock::Pace::still, ManualClock::Pace::real}));
  CHECK(in_order({Profile::v1_7, Profile::current}));
  CHECK(in_order({Policy::Access::deny, Policy::Access::read, Policy::Access::write}));
  CHECK(in_order({FakeAgent::Data::kept, FakeAgent::Data::wiped}));
  CHECK(in_order({FakeAgent::Servers::in_step, FakeAgent::Servers::lagging, FakeAgent::Servers::absent}));
  CHECK(in_order({Operation::list_services, Operation::list_checks, Operation::read_service,
                  Operation::read_self, Operation::read_catalog, Operation::watch, Operation::other,
                  Operation::register_service, Operation::deregister_service, Operation::register_check,
                  Operation::deregister_check, Operation::update_check, Operation::set_maintenance}));
  CHECK(in_order({Fault::Kind::status, Fault::Kind::delay, Fault::Kind::drop_before, Fault::Kind::drop_after,
                  Fault::Kind::half_apply, Fault::Kind::garbage, Fault::Kind::drip}));
}

// A program's `std::visit` over a probe would stop compiling if the variant gained an alternative.
static_assert(
    std::is_same_v<Probe, std::variant<HttpProbe, TcpProbe, UdpProbe, GrpcProbe, H2PingProbe, TtlProbe,
                                       AgentScriptProbe, LocalScriptProbe, AliasProbe, OsServiceProbe>>);
static_assert(std::is_same_v<Duration, std::chrono::nanoseconds>);
static_assert(std::is_same_v<TimePoint, std::chrono::steady_clock::time_point>);

TEST_CASE("IDs, secrets, boxed values and results work as in 0.1.0") {
  const Id<struct ProgramsOwnTag> id{std::string{"a"}};
  CHECK((id.str() == "a" && !id.empty() && id == "a" && id < "b" && ServiceId{}.empty()));
  CHECK((Secret{"s"}.reveal() == "s" && Secret{}.empty() && Secret{"s"} != Secret{}));

  const Boxed<Weights> original{Weights{2, 3}};
  Boxed<Weights> copy;
  CHECK_FALSE(static_cast<bool>(copy));
  copy = original;
  CHECK((copy == original && *copy == *original));
  copy->passing = 4;
  CHECK(original->passing == 2);

  const Result<int> throttled = fail(Error::Kind::throttled, "later");
  const Result<> invalid = fail(Error{Error::Kind::invalid, "never"});
  CHECK((throttled.error().retry_can_help() && !invalid.error().retry_can_help()));
}

}  // namespace
}  // namespace consul_sync
