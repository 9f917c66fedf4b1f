#include "model/validate.h"

#include "support/samples.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;
using Field = Violation::Field;

Meta pairs(int count) {
  Meta meta;
  for (int i = 0; i < count; ++i) meta["k" + std::to_string(i)] = "v";
  return meta;
}

TEST_CASE("what the agent would refuse or mishandle is refused first, with its limit") {
  const Check twice{.probe = TtlProbe{1s}, .id = "same"};
  const struct {
    Service service;
    Field field;
    const char* words;
  } rows[] = {
      {{}, Field::name, "needs a name"},
      {{.name = "a", .port = 70000}, Field::port, "70000 is outside 0 to 65535"},
      {{.name = "a", .port = -1}, Field::port, "65535"},
      {{.name = "a", .port = 1, .ports = {{"http", 2, true}}}, Field::port, "not both"},
      {{.name = "a", .ports = {{"http", 2}}}, Field::ports, "must be the default, and 0 are"},
      {{.name = "a", .ports = {{"a", 2, true}, {"b", 2, true}}},
       Field::ports,
       "must be the default, and 2 are"},
      {{.name = "a", .ports = {{"a", 1, true}, {"a", 2}}}, Field::ports, "used twice"},
      {{.name = "a", .ports = {{" ", 1, true}}}, Field::ports, "needs a name"},
      {{.name = "a", .ports = {{"a", 0, true}}}, Field::ports, "outside 1 to 65535"},
      {{.name = "a", .meta = {{"consul-wan-federation", "1"}}}, Field::meta, "for mesh gateways"},
      {{.name = "a", .address = "0.0.0.0"}, Field::address, "wildcard"},
      {{.name = "a", .address = "0:0::0"}, Field::address, "wildcard"},
      {{.name = "a", .address = "[::1]"}, Field::address, "without brackets"},
      {{.name = "a", .meta = {{"app.version", "1"}}}, Field::meta, "\"app.version\" may hold only"},
      {{.name = "a", .meta = {{"consul-x", "1"}}}, Field::meta, "Consul reserves"},
      {{.name = "a", .meta = {{"sync-owner", "you"}}}, Field::meta, "consul-sync reserves"},
      {{.name = "a", .meta = {{std::string(129, 'k'), "1"}}}, Field::meta, "1 to 128"},
      {{.name = "a", .meta = {{"k", std::string(513, 'v')}}}, Field::meta, "513 bytes; Consul allows 512"},
      {{.name = "a", .meta = pairs(57)}, Field::meta, "57 pairs; the limit is 56"},
      {{.name = "a", .canary = Canary{.meta = {{"a.b", ""}}}}, Field::canary_meta, "a.b"},
      {{.name = "a", .tagged_addresses = {{"lan_ipv4", {"::1", 1}}}}, Field::tagged_addresses, "IPv4"},
      {{.name = "a", .weights = {0, 1}}, Field::weights, "1 to 65535"},
      {{.name = "a", .id = "https://x"}, Field::id, "never be deregistered"},
      {{.name = "a", .id = "_sync-task-x"}, Field::id, "reserved"},
      {{.name = "a", .checks = {twice, twice}}, Field::id, "\"same\", which is used twice"},
      {{.name = "a", .checks = {{.probe = TcpProbe{"h:1"}}}}, Field::whole, "needs an interval"},
      {{.name = "a", .checks = {{.probe = TtlProbe{1s}, .interval = 1s}}},
       Field::whole,
       "cannot have an interval"},
      {{.name = "a", .checks = {{.probe = AliasProbe{}}}}, Field::whole, "needs a service or a node"},
      {{.name = "a", .checks = {{.probe = TtlProbe{1s}, .failures_before_warning = 2}}},
       Field::whole,
       "above"},
      {{.name = "a", .sidecar = Service{.port = 65536}}, Field::port, "the sidecar of service \"a\""},
      {{.name = "a", .token = Secret{"x\r\nHost: y"}}, Field::whole, "its token holds a control character"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.words);
    const auto found = validate(Workload{.id = "w", .services = {row.service}});
    REQUIRE(found.size() == 1);
    CHECK(found[0].field == row.field);
    CHECK(found[0].message == containing(row.words));
  }
}

TEST_CASE("a rule of the mesh is an error where Consul 1.7 refuses too, and otherwise a warning") {
  using enum ServiceKind;
  const auto alone = [](Proxy proxy) {
    proxy.destination_service_name = "web";
    return Service{.port = 1, .kind = connect_proxy, .proxy = proxy};
  };
  const auto beside = [](const Proxy& proxy) { return Service{.sidecar = Service{.proxy = proxy}}; };
  const Proxy unbound{.upstreams = {{"db", 1}, {"cache"}}};
  const Proxy one_bind{.upstreams = {{"db", 1}, {"cache", 1, "127.0.0.1"}}};
  const Proxy no_listener{.exposed_paths = {{"/m", 80}}};
  const struct {
    Service service;
    bool is_error;
    Field field;
    const char* words;
    std::optional<std::size_t> item{};
  } rows[] = {
      {{.port = 1, .kind = connect_proxy}, true, Field::kind, "needs proxy.destination_service_name"},
      {{.kind = connect_proxy, .proxy = Proxy{"web"}}, true, Field::kind, "needs a port"},
      {{.kind = mesh_gateway}, true, Field::kind, "needs a port"},
      {{.kind = terminating_gateway}, false, Field::kind, "needs a port"},
      {{.kind = ingress_gateway, .ports = {{"a", 1, true}}}, true, Field::ports, "cannot have named ports"},
      {{.port = 1, .kind = mesh_gateway, .sidecar = Service{}},
       true,
       Field::sidecar,
       "cannot have a sidecar"},
      {{.port = 1, .kind = mesh_gateway, .proxy = unbound}, true, Field::proxy, "cannot have upstreams"},
      {{.connect_native = true}, false, Field::native, "needs a port or a socket_path"},
      {{.proxy = Proxy{"web"}}, false, Field::proxy, "without a kind"},
      {{.meta = {{"external-source", "nomad"}}}, false, Field::meta, "is overwritten"},
      {alone(unbound), true, Field::upstream, "needs a local_bind_port", 1},
      {beside(unbound), false, Field::upstream, "needs a local_bind_port", 1},
      {alone(one_bind), true, Field::upstream, "listens on 127.0.0.1:1", 1},
      {beside({.upstreams = {{"db", 1}, {"db", 2}}}), false, Field::upstream, "declared twice", 1},
      {beside({.upstreams = {{"db", 1, "", "/s"}}}), true, Field::upstream, "both a local_bind_port", 0},
      {beside({.upstreams = {{"db", 1, "", "", "", {}, "", "", "peer", "dc2"}}}), true, Field::upstream,
       "both a destination_peer", 0},
      {beside({.upstreams = {{.destination_name = "db", .local_bind_port = 1, .destination_port = "grpc"}}}),
       false, Field::upstream, "Enterprise", 0},
      {alone(no_listener), true, Field::exposed_path, "needs a listener_port", 0},
      {beside(no_listener), false, Field::exposed_path, "needs a listener_port", 0},
      {beside({.envoy_extensions = {"[{}]"}}), false, Field::envoy_extensions, "central configuration"},
  };
  for (const auto& row : rows) {
    CAPTURE(std::string{row.words});
    Workload workload{.services = {row.service}};
    workload.services[0].name = "a";
    const auto found = row.is_error ? validate(workload) : warnings_of(workload);
    CHECK((row.is_error ? warnings_of(workload) : validate(workload)).empty());
    REQUIRE(found.size() == 1);
    CHECK(found[0].field == row.field);
    CHECK(found[0].item == row.item);
    CHECK(found[0].message == containing(row.words));
  }
}

TEST_CASE("a mesh gateway may have the federation key, and named ports may share a number") {
  const Workload workload{.services = {{.name = "a",
                                        .port = 1,
                                        .meta = {{"consul-wan-federation", "1"}},
                                        .kind = ServiceKind::mesh_gateway},
                                       {.name = "b", .ports = {{"http", 1, true}, {"grpc", 1}}}}};
  CHECK(validate(workload).empty());
  CHECK(warnings_of(workload).empty());
}

TEST_CASE("values at the limits pass") {
  auto meta = pairs(55);
  meta[std::string(128, 'k')] = std::string(512, 'v');
  CHECK(
      validate(Workload{.services = {{.name = "a", .port = 65535, .address = "::1", .meta = meta}}}).empty());
}

TEST_CASE("two services cannot share an identity or an ID") {
  const auto second = [](Service a, Service b) {
    const auto found = validate(Workload{.services = {std::move(a), std::move(b)}});
    return found.size() == 1 && found[0].service == 1 ? found[0].message : "";
  };
  CHECK(second({.name = "a", .port = 1}, {.name = "a", .port = 2}) == containing("the same ID"));
  CHECK(second({.name = "a", .id = "x"}, {.name = "b", .id = "X"}) == containing("ignores case"));
  CHECK(second({.name = "a", .sidecar = Service{}, .id = "x"}, {.name = "b", .id = "x-sidecar-proxy"}) ==
        containing("twice"));
  CHECK(validate(Workload{.services = {{.name = "a"}, {.name = "a", .key = "other"}}}).empty());
}

}  // namespace
}  // namespace consul_sync::testing
