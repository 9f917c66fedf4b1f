#pragma once

#include <future>
#include <vector>

#include "target/target.h"

namespace consul_sync {

/// Lists a target on a thread of its own, while a command reads its inputs.
class EarlyList {
 public:
  /// Nothing else may use the target before `finish`.
  explicit EarlyList(Target& target);
  EarlyList(const EarlyList&) = delete;
  EarlyList& operator=(const EarlyList&) = delete;
  /// Cancels the target unless the list was taken, so that an agent that hangs delays no error about an
  /// input.
  ~EarlyList();

  /// Does what `observe` does, and may be called once. A list that had to wait for slow inputs is read again.
  Result<Observed> finish(const std::vector<Secret>& tokens);

 private:
  Target& target_;
  TimePoint listed_at_;
  std::future<Result<Observed>> listed_;
};

}  // namespace consul_sync
