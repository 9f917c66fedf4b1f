#pragma once

#include <string>
#include <vector>

#include "consul_sync/mocks/fault.h"

namespace consul_sync::mocks::conform {

/// Something that the scenario did or saw.
struct Note {
  TimePoint at{};
  std::string text{};
};

/// Merges notes and requests into lines, with times that count from `start`. A request that is repeated has
/// one line, and the middle of a long timeline is left out.
std::vector<std::string> timeline_of(TimePoint start, const std::vector<Note>& notes,
                                     const std::vector<LoggedRequest>& requests);

}  // namespace consul_sync::mocks::conform
