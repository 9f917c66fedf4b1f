// For generated services of every kind: the agent accepts what passes validation with no warning, refuses
// what fails validation, and needs no second write for anything that it has accepted.

#include <cstdlib>
#include <set>

#include "consul/generated_services.h"
#include "consul_sync/mocks/fake_server.h"
#include "consul_sync/reconciler.h"
#include "model/body.h"
#include "model/validate.h"
#include "support/real_consul.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

/// Runs a new reconciler, which knows only what the agent lists, and returns whether the workload is in sync.
Result<> one_pass(Agent& agent, const Workload& workload) {
  Reconciler reconciler{{.owner = "test"}};
  must(reconciler.set(workload));
  reconciler.run_due(agent, TimePoint{});
  return reconciler.synced(workload.id);
}

bool is_newer_than_1_7(const Error& refusal) {
  return refusal.message == containing("unknown field") ||
         refusal.message == containing("consul-wan-federation");
}

void check_generated_services(const std::string& address, mocks::Profile profile) {
  const StubServer probed;
  RecordingProxy proxy{address};
  const auto agent = connect({.address = proxy.address(), .compress = false});
  const char* const asked = std::getenv("GENERATED_SERVICES");
  const auto count = asked == nullptr ? 200 : std::stoul(asked);
  std::set<ServiceKind> accepted_kinds;
  int refused = 0;

  for (unsigned seed = 1; seed <= count; ++seed) {
    const Workload workload{"w", {ServiceGenerator{seed, probed.port()}.next()}};
    const auto& service = workload.services.front();
    INFO("seed ", seed, ": ", register_body(service).value());
    if (!validate(workload).empty()) {
      REQUIRE(error_of(agent->register_service(service)) == containing("answered 400"));
      ++refused;
      continue;
    }
    if (const auto first = one_pass(*agent, workload)) {
      accepted_kinds.insert(service.kind);
      proxy.forget_requests();
      must(one_pass(*agent, workload));
      REQUIRE(proxy.writes() == 0);
    } else {
      const bool is_excused = !warnings_of(workload).empty() ||
                              (profile == mocks::Profile::v1_7 && is_newer_than_1_7(first.error()));
      REQUIRE_MESSAGE(is_excused, first.error().message);
    }
    for (const auto& listed : must(agent->services({}))) must(agent->deregister_service(listed.id, {}));
  }
  CHECK(accepted_kinds.size() == 6);
  CHECK(refused > 0);
}

TEST_CASE("generated services are accepted and settle on both profiles of the fake") {
  for (const auto profile : {mocks::Profile::v1_7, mocks::Profile::current}) {
    CAPTURE(profile);
    const auto server = must(mocks::FakeServer::listen(mocks::FakeAgent{{.profile = profile}}));
    check_generated_services(server.address(), profile);
  }
}

REAL_CONSUL_TEST("generated services are accepted and settle on real Consul") {
  const RealConsul consul;
  check_generated_services(consul.address(), mocks::Profile::v1_7);
}

}  // namespace
}  // namespace consul_sync::testing
