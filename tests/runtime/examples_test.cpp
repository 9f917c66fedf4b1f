#include "runtime/syncing.h"

namespace consul_sync::testing {
namespace {

REAL_CONSUL_TEST("the embedding examples work on a real agent") {
  const RealConsul consul;
  const auto example = [&](const std::string& name, const std::string& input) {
    const auto finished = run({.args = {BUILD_DIR "/examples/" + name},
                               .env = {{"CONSUL_HTTP_ADDR", consul.address()}},
                               .input = input});
    CHECK_MESSAGE(finished.status == 0, finished.err);
    return finished.out;
  };
  const auto agent = connect(consul.config());

  CHECK(example("embed", "") == containing("registered _sync-task-"));
  CHECK(names_on(*agent).empty());
  CHECK(example("node-agent", "start web 8080\nbeat web\nstart db 5432\nstop db\n") ==
        containing("removed \"db\""));
  CHECK(names_on(*agent) == "web");
  CHECK(health_on(*agent, "alive") == Health::passing);
}

}  // namespace
}  // namespace consul_sync::testing
