#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/flags.h"
#include "input/input.h"
#include "model/registration.h"

// Every JSON result, in one place, because each key is a promise. Documents end with a newline.

namespace consul_sync::cli {

/// `--json`
void declare_json(Flags& flags, bool& wanted);

/// In quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

Result<std::string> registrations_json(const Desired& desired);

std::string facts_json(const std::vector<input::NodeFact>& facts);

}  // namespace consul_sync::cli
