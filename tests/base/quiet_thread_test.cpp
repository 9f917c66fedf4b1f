#include "base/quiet_thread.h"

#include <cstddef>

#include <doctest/doctest.h>
#include <pthread.h>

namespace consul_sync {
namespace {

/// While this lives, a new thread asks for a stack that is larger than any address space.
class StacksThatCannotFit {
 public:
  StacksThatCannotFit() {
    pthread_getattr_default_np(&before_);
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, std::size_t{1} << 60U);
    pthread_setattr_default_np(&huge);
    pthread_attr_destroy(&huge);
  }
  ~StacksThatCannotFit() {
    pthread_setattr_default_np(&before_);
    pthread_attr_destroy(&before_);
  }

 private:
  pthread_attr_t before_{};
};

TEST_CASE("the error for a thread that cannot start names the limits to raise") {
  const StacksThatCannotFit stacks;
  CHECK_THROWS_WITH_AS(quiet_thread([] {}).join(), doctest::Contains("ulimit -v"), std::system_error);
}

}  // namespace
}  // namespace consul_sync
