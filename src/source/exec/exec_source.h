#pragma once

#include <vector>

#include "config/input/input.h"
#include "source/source.h"

namespace consul_sync::source {

/// The services of the command that `exec` runs. They are loaded before the command starts and never change,
/// because the command has been told their ports and IDs.
class ExecSource final : public Source {
 public:
  explicit ExecSource(std::vector<input::Loaded> inputs);

  [[nodiscard]] Wakeup wakeup() const override;
  std::optional<SourceUpdate> poll(TimePoint now) override;
  void reload() override {}

 private:
  std::optional<SourceUpdate> update_;
};

}  // namespace consul_sync::source
