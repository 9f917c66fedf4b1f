#pragma once

#include <thread>

#include "target/catalog/catalog_target.h"
#include "target/catalog/writer_lock.h"

namespace consul_sync::catalog {

/// Runs a `WriterLock` on a thread of its own. It keeps the target's fence up to date, and tells the listener
/// whether this process may write.
class Election final : public Follower {
 public:
  Election(CatalogTarget& target, Connect connect, const Owner& owner, TargetListener& listener);

 private:
  void run(const std::stop_token& stop);
  void publish(const WriterLock::State& before);

  CatalogTarget& target_;
  Connect connect_;
  TargetListener& listener_;
  WriterLock lock_;
  std::jthread thread_;
};

}  // namespace consul_sync::catalog
