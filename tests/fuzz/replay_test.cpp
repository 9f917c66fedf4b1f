#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include "fuzz/targets.h"

namespace consul_sync::fuzz {
namespace {

void replay(const char* folder, void (*target)(std::string_view)) {
  int replayed = 0;
  for (const auto& seed :
       std::filesystem::directory_iterator{std::filesystem::path{SOURCE_DIR} / "tests/fuzz/seeds" / folder}) {
    INFO(seed.path().string());
    std::ifstream in{seed.path(), std::ios::binary};
    REQUIRE(in.is_open());
    const std::string input{std::istreambuf_iterator<char>{in}, {}};
    CHECK_NOTHROW(target(input));
    ++replayed;
  }
  CHECK(replayed > 0);
}

TEST_CASE("every seed, and every input that once failed, keeps its target's properties") {
  replay("hcl", fuzz_hcl);
  replay("inputs", fuzz_inputs);
  replay("text", fuzz_text);
  replay("agent", fuzz_agent);
  replay("serve", fuzz_serve);
}

}  // namespace
}  // namespace consul_sync::fuzz
