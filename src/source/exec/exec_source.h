#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/input/input.h"
#include "source/source.h"

namespace consul_sync::source {

/// The services of the command that `exec` runs. They are loaded once, before the command starts, because the
/// command is told their ports and IDs.
class ExecSource final : public Source {
 public:
  explicit ExecSource(std::vector<input::Loaded> inputs, std::function<std::string()> find_node_address = {});

  [[nodiscard]] Wakeup wakeup() const override;
  std::optional<SourceUpdate> poll(TimePoint now) override;
  /// Only points the generated checks at the node's present address.
  void reload() override { is_due_ = true; }

 private:
  std::vector<input::Loaded> inputs_;
  std::function<std::string()> find_node_address_;
  bool is_due_{true};
};

}  // namespace consul_sync::source
