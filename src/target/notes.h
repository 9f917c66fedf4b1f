#pragma once

#include <map>
#include <optional>
#include <string>

#include "consul_sync/workload.h"

// Where a target elects a writer, the writer and one standby each keep a note for the other to read. A note
// mentions only checks that one of them fails.

namespace consul_sync {

/// Names a check in a note. Two processes have the same key only if they declare its service alike.
using CheckKey = Id<struct CheckKeyTag>;

CheckKey check_key(const Service& marked, const CheckId& check);

struct WriterNote {
  enum class Finding {
    fails,               ///< The writer fails the check, and asks for the standby's result.
    only_writer_fails,   ///< The same, and the standby keeps passing it.
    only_standby_fails,  ///< The standby fails the check, and the writer keeps passing it.
  };

  std::string inputs{};  ///< A hash of all that the process declares.
  std::map<CheckKey, Finding> checks{};
};

struct StandbyNote {
  std::string inputs{};
  /// The last result of each check that the standby fails, and of each that the writer asks for.
  std::map<CheckKey, Health> results{};
};

/// What the writer knows of the standby.
struct StandbyReport {
  std::optional<StandbyNote> note{};  ///< It is unset if there is no standby.
  bool is_fresh{};                    ///< The standby has written its note since the last report.
};

}  // namespace consul_sync
