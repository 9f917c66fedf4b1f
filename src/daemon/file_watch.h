#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <sys/inotify.h>

#include "daemon/posix.h"

namespace consul_sync::daemon {

/// Hints that files may have changed. It watches the directories that lead to a file, and so sees the file
/// replaced, a symlink on the way swapped, or a missing directory made.
class FileWatch {
 public:
  /// Replaces what is watched. A directory stands for its entries too. True if something is watched that was
  /// not before, and so may have changed unseen. After an error, some changes give no hint.
  Result<bool> watch(const std::vector<std::filesystem::path>& paths);

  [[nodiscard]] int descriptor() const { return inotify_.get(); }

  /// Whether anything of interest has happened since the last call. Never waits.
  bool take_hints(TimePoint now);

  /// Whether a program has lately begun to write the file, and has not yet closed it.
  [[nodiscard]] bool being_written(const std::filesystem::path& file, TimePoint now) const;

 private:
  struct Interest {
    std::set<std::string> names{};
    bool everything{};
    bool operator==(const Interest&) const = default;
  };
  /// By path, which is free of symlinks.
  using Interests = std::map<std::string, Interest>;

  static void trace(const std::filesystem::path& path, Interests& interests);
  bool is_hint(const inotify_event& event, TimePoint now);

  Descriptor inotify_;
  Interests interests_;
  std::multimap<int, std::string> paths_;  ///< By watch descriptor. Mounts can give one file two paths.
  std::map<std::string, TimePoint> writing_since_;
};

}  // namespace consul_sync::daemon
