#include "model/registration.h"

#include "model/ids.h"
#include "model/marks.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

Service resolved(Service service, Duration lease = {}, bool canary = false) {
  return must(resolve({"w", {std::move(service)}, canary}, "me", {lease})).at(0).service;
}

TEST_CASE("the digest follows what the agent never returns, and not where it was declared") {
  const auto digest = [](const Service& service) { return resolved(service).meta.at(marks::digest_key); };
  Service service{.name = "web", .checks = {tcp_check("up")}};
  const auto first = digest(service);
  service.origin = "moved.hcl:9:1";
  service.token = Secret{"rotated"};
  CHECK(digest(service) == first);
  service.checks[0].interval = 2s;
  CHECK(digest(service) != first);
}

TEST_CASE("a canary shows its canary tags, and keeps its ID") {
  const Service service{
      .name = "web", .tags = {"live"}, .meta = {{"k", "v"}}, .canary = Canary{.tags = {"canary"}}};
  CHECK(resolved(service).tags == Tags{"live"});
  CHECK(resolved(service, {}, true).tags == Tags{"canary"});
  CHECK(resolved(service, {}, true).meta.at("k") == "v");
  CHECK(resolved(service, {}, true).id == resolved(service).id);
}

TEST_CASE("a sidecar gets marks and a lease only where it would not inherit them") {
  const auto plain = resolved({.name = "web", .sidecar = Service{}}, 15s);
  CHECK(plain.sidecar->meta.empty());
  CHECK(plain.sidecar->checks.empty());

  const auto own = resolved(
      {.name = "web", .sidecar = Service{.meta = {{"k", "v"}}, .checks = {{.probe = AliasProbe{}}}}}, 15s);
  CHECK(marks::owner_of(*own.sidecar) == Owner{"me"});
  CHECK(std::get<AliasProbe>(own.sidecar->checks.at(0).probe).service == own.id);
  CHECK(own.sidecar->checks.at(1).id == lease_check_id(sidecar_id(own.id)));
}

TEST_CASE("a reference to another service's key becomes its hashed ID") {
  const Service proxy{.name = "proxy",
                      .checks = {{.probe = AliasProbe{"db-1"}}},
                      .proxy = Proxy{.destination_service_id = "db-1"}};
  const auto both = must(resolve({"w", {{.name = "db", .key = "db-1"}, proxy}}, "me"));
  CHECK(both[1].service.proxy->destination_service_id == both[0].service.id);
  CHECK(std::get<AliasProbe>(both[1].service.checks[0].probe).service == both[0].service.id);
}

TEST_CASE("what cannot be stored faithfully is refused, with where it was declared") {
  CHECK(error_of(resolve({"w", {{.name = "web", .tags = {"caf\xe9"}, .origin = "a.hcl:3:1"}}}, "me")) ==
        "a.hcl:3:1: service \"web\": it holds text that is not UTF-8, which the agent would alter");
  CHECK(error_of(resolve({"w", {{.name = "web"}}}, "")) == containing("an owner is needed"));
  CHECK(error_of(resolve({"w", {{.name = "web"}}}, std::string(513, 'o'))) == containing("512"));
}

TEST_CASE("two workloads cannot share an ID, and the error names both places") {
  const Check check{.probe = TtlProbe{1s}, .id = "alive"};
  const auto message =
      error_of(resolve_all({{"a", {{.name = "a", .checks = {check}, .origin = "a.hcl:1:1"}}},
                            {"b", {{.name = "b", .checks = {check}, .origin = "b.hcl:2:1"}}}},
                           "me"));
  CHECK(message ==
        R"(b.hcl:2:1: service "b": the check ID "alive" is used twice; it is also declared at a.hcl:1:1)");
  CHECK_FALSE(resolve_all({{"a", {{.name = "a"}}}, {"a", {{.name = "a"}}}}, "me").has_value());
}

}  // namespace
}  // namespace consul_sync::testing
