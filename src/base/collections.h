#pragma once

#include <functional>
#include <ranges>
#include <type_traits>
#include <vector>

namespace consul_sync {

/// Returns what `change` makes of each item, in order. It stands in for C++23's `std::ranges::to`.
template <class Items, class Change>
auto transformed(Items&& items, Change change) {
  std::vector<std::decay_t<std::invoke_result_t<Change&, decltype(*std::begin(items))>>> changed;
  if constexpr (std::ranges::sized_range<Items>) changed.reserve(std::size(items));
  for (auto&& item : items) changed.push_back(std::invoke(change, item));
  return changed;
}

/// Returns the map's value for the key, or null.
auto* find_in(auto& map, const auto& key) {
  const auto found = map.find(key);
  return found != map.end() ? &found->second : nullptr;
}

}  // namespace consul_sync
