#pragma once

#include <cstdlib>

#include <doctest/doctest.h>

#include "support/process.h"

namespace consul_sync::testing {

/// Adds a test that waits 90 s for Consul's reaper, if `CONSUL_SYNC_SLOW_TESTS` asks for those. Otherwise the
/// test is not registered at all, because CI takes a skipped test to mean that Consul is missing.
inline bool add_slow_test(const char* name, void (*body)(), const char* file, unsigned line) {
  if (std::getenv("CONSUL_SYNC_SLOW_TESTS") == nullptr) return false;
  doctest::detail::regTest(
      doctest::detail::TestCase{body, file, line, doctest_detail_test_suite_ns::getCurrentTestSuite()} *
      name * doctest::skip(!is_on_path("consul")));
  return true;
}

}  // namespace consul_sync::testing
