#pragma once

#include <cstddef>

#include "cli/console.h"
#include "cli/wording.h"
#include "runtime/one_shot.h"

namespace consul_sync::cli {

/// Prints what `apply` and `purge` do: progress on a terminal, each failure on standard error, and the
/// result.
class ActionPrinter {
 public:
  /// With `json`, the result is one document at the end. Otherwise it is a line for each action, and a
  /// summary.
  ActionPrinter(Console& console, bool json) : console_(console), json_(json) {}

  void operator()(const Turn& turn, const Result<Outcome>& result);
  void finish(const Applied& applied);

 private:
  Console& console_;
  bool json_;
  Tally tally_;
  std::size_t failed_{};
};

}  // namespace consul_sync::cli
