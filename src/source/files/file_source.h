#pragma once

#include <string>
#include <vector>

#include "source/files/file_watch.h"
#include "source/files/input_files.h"
#include "source/source.h"

namespace consul_sync::source {

/// Jobs and service definitions in files and directories. Each file is a unit. This class decides when the
/// files are read: shortly after inotify reports a change, and periodically in case it reports none.
class FileSource final : public Source {
 public:
  explicit FileSource(FileSettings settings);

  [[nodiscard]] Wakeup wakeup() const override;
  /// Blocks for as long as reading the files takes.
  std::optional<SourceUpdate> poll(TimePoint now) override;
  void reload() override;

 private:
  void renew_watch(TimePoint now);

  bool watch_is_stale_;  ///< The paths to watch may have changed.
  bool watch_works_{true};
  bool hinted_{};  ///< inotify has reported something that needs a scan.
  TimePoint hints_due_{TimePoint::max()};
  FileWatch watch_;
  InputFiles files_;
  TimePoint scan_at_{TimePoint::min()};
  std::vector<std::string> warnings_;  ///< For the next update.
};

}  // namespace consul_sync::source
