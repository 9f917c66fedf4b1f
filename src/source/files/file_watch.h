#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <sys/inotify.h>

#include "base/posix.h"

namespace consul_sync::source {

/// A file is not read while a program is writing it. After this long, the program is assumed to keep the file
/// open permanently, and the file is read anyway.
inline constexpr Duration longest_write = std::chrono::seconds{10};

/// Uses inotify to learn that files may have changed. It also watches the directories that lead to a file, so
/// it notices when the file is replaced, a symlink on the way is swapped, or a missing directory is created.
class FileWatch {
 public:
  /// Replaces the watched paths. Watching a directory covers its entries. Returns true if the watches differ
  /// from before, in which case a change may have been missed. After an error, some changes go unnoticed.
  Result<bool> watch(const std::vector<std::filesystem::path>& paths);

  [[nodiscard]] int descriptor() const { return inotify_.get(); }

  /// Returns whether a watched path may have changed since the last call. It never blocks.
  bool take_hints(TimePoint now);
  /// Returns the names that the hints since the last call have shown files being renamed to.
  std::set<std::string> take_renamed() { return std::exchange(renamed_, {}); }

  /// Returns the names that the hints since the last call were about, if all are entries of watched
  /// directories, and no watched path leads through one.
  std::optional<std::set<std::string>> take_entries() {
    return std::exchange(entries_, std::set<std::string>{});
  }

  /// Whether a program began to write the file within `longest_write`, and has not closed it.
  [[nodiscard]] bool being_written(const std::filesystem::path& file, TimePoint now) const;

 private:
  struct Interest {
    std::set<std::string> names{};
    bool everything{};
    bool operator==(const Interest&) const = default;
  };
  /// The entries that matter in each watched path. The paths contain no symlinks.
  using Interests = std::map<std::string, Interest>;

  static void trace(const std::filesystem::path& path, Interests& interests);
  bool is_hint(const inotify_event& event, TimePoint now);
  void note_entry(const std::string& name, const Interest& interest);

  Descriptor inotify_;
  Interests interests_;
  std::multimap<int, std::string> paths_;  ///< By watch descriptor. Mounts can give one file two paths.
  std::map<std::string, TimePoint> writing_since_;
  std::set<std::string> renamed_;
  std::optional<std::set<std::string>> entries_{std::in_place};
};

}  // namespace consul_sync::source
