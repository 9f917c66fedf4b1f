#pragma once

#include <map>
#include <string>
#include <utility>

#include "base/posix.h"

namespace consul_sync {

/// Chooses TCP ports that are free on every address. Each stays bound while this object lives, so no two are
/// the same.
class FreePorts {
 public:
  /// The same group and label always get the same port.
  Result<int> pick(const std::string& group, const std::string& label);

 private:
  struct Held {
    Descriptor socket;
    int number;
  };
  std::map<std::pair<std::string, std::string>, Held> held_;
};

}  // namespace consul_sync
