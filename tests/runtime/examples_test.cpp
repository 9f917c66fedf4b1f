#include "runtime/syncing.h"

namespace consul_sync::testing {
namespace {

REAL_CONSUL_TEST("the smallest embedding example works on a real agent") {
  const RealConsul consul;
  const auto finished =
      run({.args = {BUILD_DIR "/examples/embed"}, .env = {{"CONSUL_HTTP_ADDR", consul.address()}}});
  CHECK_MESSAGE(finished.status == 0, finished.err);
  CHECK(finished.out == containing("registered _sync-task-"));
  CHECK(names_on(*connect(consul.config())).empty());
}

}  // namespace
}  // namespace consul_sync::testing
