#pragma once

#include <set>

#include <sys/types.h>

namespace consul_sync::mocks::conform {

/// While this exists, a descendant whose parent ends becomes a child of this process. Its destruction kills
/// those children, so that even a registrar that has left its process group is not left behind.
class OrphanKeeper {
 public:
  OrphanKeeper();
  OrphanKeeper(const OrphanKeeper&) = delete;
  OrphanKeeper& operator=(const OrphanKeeper&) = delete;
  ~OrphanKeeper();

 private:
  std::set<pid_t> inherited_;  // A shell that replaces itself with this program leaves it its children.
};

}  // namespace consul_sync::mocks::conform
