#include "source/exec/exec_source.h"

#include <utility>

namespace consul_sync::source {

ExecSource::ExecSource(std::vector<input::Loaded> inputs) : update_(SourceUpdate{.complete = true}) {
  for (auto& loaded : inputs) {
    // The default owner names the job or the file, so no two inputs have the same.
    auto& change = update_->changed[loaded.default_owner.str()];
    change.declaration = declaration_of(std::move(loaded));
  }
}

Wakeup ExecSource::wakeup() const { return {.deadline = update_ ? TimePoint::min() : TimePoint::max()}; }

std::optional<SourceUpdate> ExecSource::poll(TimePoint /*now*/) { return std::exchange(update_, {}); }

}  // namespace consul_sync::source
