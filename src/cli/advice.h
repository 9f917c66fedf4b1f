#pragma once

#include <string>

#include "consul_sync/result.h"

namespace consul_sync::cli {

/// Returns the message, followed by the flag that applies the remedy if there is one.
std::string with_advice(std::string message, Remedy remedy);

inline std::string with_advice(const Error& error) { return with_advice(error.message, error.remedy); }

}  // namespace consul_sync::cli
