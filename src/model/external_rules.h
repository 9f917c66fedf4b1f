#pragma once

#include <string>
#include <vector>

#include "model/validate.h"

// The rules that only external services have.

namespace consul_sync::external {

struct Problem {
  Violation::Field field{};
  std::string text;
};

/// Returns what is wrong with the service's node, and the fields that the catalog would not get.
std::vector<Problem> problems_of(const Service& service);

/// Returns why neither consul-sync nor consul-esm could run the check, or returns "".
std::string fault_of_check(const Check& check, const ExternalNode& node);

}  // namespace consul_sync::external
