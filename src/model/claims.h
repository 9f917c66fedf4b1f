#pragma once

#include <map>
#include <string>

#include "model/registration.h"

namespace consul_sync {

/// The chosen IDs that workloads hold, so that no two hold the same. Hashed IDs include the workload and
/// cannot collide. Case is ignored, as the catalog ignores it.
class Claims {
 public:
  /// Fails if another workload holds one of the registration's IDs.
  [[nodiscard]] Result<> check(const Registration& registration) const;
  void add(const Registration& registration);
  void remove(const Registration& registration);

 private:
  struct Holder {
    WorkloadId workload;
    std::string origin;
  };
  struct Key {
    std::string_view what;
    std::string id;
    bool operator<(const Key& other) const { return what != other.what ? what < other.what : id < other.id; }
  };

  static std::vector<Key> keys_of(const Service& service);

  std::map<Key, Holder> holders_;
};

}  // namespace consul_sync
