#include "source/files/file_linker.h"

#include <cstddef>

#include "base/collections.h"
#include "config/input/linking.h"

namespace consul_sync::source {

void FileLinker::remember(const std::string& path, const input::Loaded& loaded, bool cannot_reread) {
  active_ = active_ || input::refers_to_other_inputs(loaded);
  if (active_ || cannot_reread) files_.insert_or_assign(path, File{loaded});
}

std::map<std::string, FileLinker::Linked> FileLinker::link(std::map<std::string, input::Loaded> just_loaded) {
  std::map<std::string, Linked> changed;
  for (auto& [path, loaded] : just_loaded) changed.emplace(path, Linked{std::move(loaded)});
  if (!active_) return changed;

  const auto inputs =
      transformed(std::as_const(files_), [](const auto& file) { return &file.second.loaded; });
  auto links = input::link(inputs, owner_);

  std::size_t index = 0;
  for (auto& [path, file] : files_) {
    Outcome outcome;
    if (auto found = links.workloads.extract(index)) outcome.workloads = std::move(found.mapped());
    if (auto found = links.errors.extract(index)) outcome.error = std::move(found.mapped());
    ++index;
    // `remember` resets the outcome, so a file that was just loaded is skipped only if it has no links.
    if (outcome == file.outcome) continue;
    Linked linked{file.loaded, outcome.error};
    if (outcome.workloads) linked.loaded.workloads = *outcome.workloads;
    changed.insert_or_assign(path, std::move(linked));
    file.outcome = std::move(outcome);
  }
  return changed;
}

}  // namespace consul_sync::source
