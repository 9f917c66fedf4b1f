#pragma once

#include <memory>
#include <string>
#include <thread>

#include "source/source.h"

namespace consul_sync::source {

/// Polls another source on a thread of its own. A large file, a pipe or a stalled file system then cannot
/// delay signals, script checks or leases. A poll that takes over 10 s is reported as a problem.
class BackgroundSource final : public Source {
 public:
  /// `name` is what messages call the source, such as `input`. The source must own everything
  /// that it uses, because its thread is left running if it is blocked when this object is destroyed.
  BackgroundSource(std::unique_ptr<Source> source, std::string name);
  ~BackgroundSource() override;

  [[nodiscard]] Wakeup wakeup() const override;
  /// Never blocks. Rethrows an exception that the other source has thrown.
  std::optional<SourceUpdate> poll(TimePoint now) override;
  void reload() override;

 private:
  struct Shared;

  std::shared_ptr<Shared> shared_;
  std::string name_;
  SourceUpdate standing_;  ///< The parts of the last update that still hold while a poll is stalled.
  bool stall_reported_{};
  std::jthread thread_;
};

}  // namespace consul_sync::source
