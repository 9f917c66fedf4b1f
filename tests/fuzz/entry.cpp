// libFuzzer's entry point. meson.build compiles it once for each target, and defines the two macros.

#include <cstddef>
#include <cstdint>
#include <ctime>

#include "fuzz/properties.h"
#include "fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace fuzz = consul_sync::fuzz;
  // libFuzzer's own timeout uses the wall clock, so on a busy machine it would report inputs that are quick.
  const auto start = std::clock();
  fuzz::FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  fuzz::require(std::clock() - start < CPU_SECONDS_PER_INPUT * CLOCKS_PER_SEC, "an input takes bounded time");
  return 0;
}
