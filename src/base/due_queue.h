#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "consul_sync/types.h"

namespace consul_sync {

/// Holds keys in order of the time at which they are due. A key is in the queue at most once.
template <class Key>
class DueQueue {
 public:
  struct Item {
    TimePoint due;
    Key key;
    bool operator<(const Item& other) const {
      return due != other.due ? due < other.due : std::less{}(key, other.key);
    }
  };

  void put(const Key& key, TimePoint due) {
    erase(key);
    due_of_.emplace(key, due);
    in_order_.insert({due, key});
  }

  /// Like `put`, but never makes the key later.
  void bring_forward(const Key& key, TimePoint due) {
    if (const auto found = due_of_.find(key); found == due_of_.end() || due < found->second) put(key, due);
  }

  void erase(const Key& key) {
    if (const auto entry = due_of_.extract(key)) in_order_.erase({entry.mapped(), key});
  }

  /// Takes the earliest item, if it is due.
  std::optional<Item> take(TimePoint now) {
    if (in_order_.empty() || next() > now) return {};
    auto item = std::move(in_order_.extract(in_order_.begin()).value());
    due_of_.erase(item.key);
    return item;
  }

  [[nodiscard]] bool empty() const { return in_order_.empty(); }
  [[nodiscard]] bool contains(const Key& key) const { return due_of_.contains(key); }
  [[nodiscard]] TimePoint next() const {
    return in_order_.empty() ? TimePoint::max() : in_order_.begin()->due;
  }

 private:
  std::set<Item> in_order_;
  std::map<Key, TimePoint> due_of_;
};

}  // namespace consul_sync
