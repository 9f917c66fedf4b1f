#pragma once

#include <string_view>

// Each target gives one input to a group of parsers, and throws if a result breaks a property. The input may
// be any bytes. libFuzzer calls the targets through entry.cpp, and the ordinary tests through
// replay_test.cpp.

namespace consul_sync::fuzz {

void fuzz_hcl(std::string_view input);
void fuzz_inputs(std::string_view input);
void fuzz_text(std::string_view input);
void fuzz_agent(std::string_view input);
void fuzz_serve(std::string_view input);

}  // namespace consul_sync::fuzz
