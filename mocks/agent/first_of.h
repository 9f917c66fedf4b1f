#pragma once

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace consul_sync::mocks {

/// Returns the text of the first condition that holds, or null.
inline const char* first_of(std::initializer_list<std::pair<bool, const char*>> conditions) {
  const auto* found = std::ranges::find(conditions, true, &std::pair<bool, const char*>::first);
  return found == conditions.end() ? nullptr : found->second;
}

}  // namespace consul_sync::mocks
