#pragma once

#include <string>
#include <vector>

#include "conform/runner.h"

namespace consul_sync::mocks::conform {

/// The results of a run, in each form that it can be given.
struct Report {
  const std::vector<Row>& rows;
  /// The words of the command that repeats a scenario, all but `--only NAME`.
  std::vector<std::string> command;

  [[nodiscard]] std::string as_text() const;
  [[nodiscard]] std::string as_json() const;
  [[nodiscard]] std::string as_junit() const;
};

/// Each scenario's name and situation, under its promise.
std::string describe_scenarios();

}  // namespace consul_sync::mocks::conform
