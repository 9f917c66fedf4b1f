#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/flags.h"
#include "config/input/input.h"
#include "model/registration.h"
#include "runtime/one_shot.h"
#include "status/diagnose.h"
#include "status/writers.h"

// Every JSON result is written here, because later releases must keep each key. Documents end with a newline.

namespace consul_sync::cli {

/// `--json`
void declare_json(Flags& flags, bool& wanted);

/// In quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

Result<std::string> registrations_json(const Desired& desired);

std::string facts_json(const std::vector<input::NodeFact>& facts);

/// With the outcomes, if the plan has been carried out.
std::string plan_json(const Plan& plan, const Outcomes& outcomes = {});

std::string maintenance_json(std::string_view verb, const std::vector<Service>& services,
                             const Outcomes& outcomes);

std::string status_json(const status::Findings& findings, std::span<const status::Writer> writers);

}  // namespace consul_sync::cli
