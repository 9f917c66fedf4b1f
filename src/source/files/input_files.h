#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/input/input.h"
#include "source/files/file_linker.h"
#include "source/files/file_stamp.h"
#include "source/source.h"

namespace consul_sync::source {

/// Whether the input is `-`, a pipe or a device. Such an input can be read only once.
bool is_stream(const std::filesystem::path& input);

struct FileSettings {
  std::vector<std::filesystem::path> inputs{};  ///< Files and directories, as the user named them.
  input::Options options{};
  /// Whether the files are followed. Otherwise they are read once, as they are.
  bool follow{};
  /// Decides whether a directory with no input file is an error, or declares no services.
  std::function<Result<>(const std::filesystem::path&)> check_empty_directory = [](const auto&) {
    return Result<>{};
  };
  /// A directory that is allowed to be empty keeps its services until it has been empty for this long.
  Duration empty_delay{};
  /// May change or refuse what a file declares. It is called again later, unless its error is `invalid`.
  std::function<Result<>(input::Loaded&)> prepare = [](input::Loaded&) { return Result<>{}; };
};

/// Lists the inputs, and reads the files that have changed. `FileSource` decides when.
class InputFiles {
 public:
  explicit InputFiles(FileSettings settings);

  using BeingWritten = std::function<bool(const std::filesystem::path&)>;

  /// Returns what has changed since the last scan. A file that is being written is left for a later scan.
  SourceUpdate scan(TimePoint now, const BeingWritten& being_written);
  /// Reads those known files that have one of these names and have changed. Unlike a scan, this takes no
  /// longer among many files. A scan must follow, unless `are_plain_edits` holds afterwards.
  std::optional<SourceUpdate> read_changed(const std::set<std::string>& names, TimePoint now,
                                           const BeingWritten& being_written);
  /// Whether changes to these entries of the input directories concern no other file. Each must be a known
  /// file, or a temporary one that is gone again.
  [[nodiscard]] bool are_plain_edits(const std::set<std::string>& names) const;
  [[nodiscard]] std::size_t count() const { return files_.size(); }
  /// Makes the next scan read every file.
  void forget_stamps();
  /// When a scan is needed even if no file changes.
  [[nodiscard]] TimePoint next_due() const { return next_due_; }

  /// The paths whose change should lead to a scan.
  [[nodiscard]] std::vector<std::filesystem::path> paths_to_watch() const;

 private:
  struct File {
    std::size_t input{};  ///< The index of the input that it belongs to.
    /// Its own stamp, and then those of the files that it depends on. It is empty if the file must be read.
    std::vector<FileStamp> stamps{};
    std::optional<std::size_t> hash{};  ///< Of the bytes of all those files. It is set by the first reading.
    std::optional<std::size_t> text_hash{};  ///< Of the file's own text, as the loader last saw it.
    std::optional<Error> error{};            ///< Why the last reading failed.
    /// Set if that error came from the system, so that a retry may succeed though nothing has changed.
    std::optional<TimePoint> retry_at{};
    Duration retry_wait{};
    bool is_stream{};
    TimePoint found_at{};
    /// Since when it has been absent from its directory. An editor may be saving it.
    std::optional<TimePoint> missing_since{};
  };
  /// The state of one call of `scan`.
  struct Scan {
    TimePoint now;
    const BeingWritten& being_written;
    SourceUpdate update{};
    std::map<std::string, input::Loaded> loaded{};
    std::vector<std::string> listing_warnings{};
  };

  Result<std::vector<std::filesystem::path>> expand(const std::filesystem::path& input, Scan& scan);
  void list_files(std::size_t input, std::set<std::string>& seen, Scan& scan);
  void note_whether_empty(std::size_t input, bool is_empty, Scan& scan);
  [[nodiscard]] TimePoint gone_at(const File& missing) const;
  void expire_missing_files(Scan& scan);

  [[nodiscard]] bool is_listed(const File& file) const;
  bool can_read_now(const std::string& path, const File& file, Scan& scan);
  static void confirm_doubtful_stamp(const std::string& path, File& file);
  std::vector<std::filesystem::path> files_to_read(Scan& scan);
  void read_and_report(const std::vector<std::filesystem::path>& paths, Scan& scan);
  void read(const std::vector<std::filesystem::path>& paths, Scan& scan);
  void record_reading(const std::string& path, const input::Reads& reads, FileStamp::FileTime read_at,
                      Scan& scan);
  void read_files_for_linker(Scan& scan);
  void report_declarations(Scan& scan);
  void scan_again_by(TimePoint time);

  FileSettings settings_;
  FileLinker linker_;
  std::map<std::string, File> files_;
  std::set<std::string> directories_;            ///< The inputs that have been directories.
  std::set<std::size_t> unlisted_;               ///< The inputs that the last scan could not list.
  std::map<std::size_t, TimePoint> kept_until_;  ///< For each empty directory, the end of the `empty_delay`.
  std::set<std::string> listing_warnings_;       ///< Those of the last scan, which are not repeated.
  bool has_scanned_{};
  bool dependencies_changed_{};  ///< Since the last scan, a file has come to depend on other files than
                                 ///< before.
  bool changed_since_scan_{};    ///< `read_changed` has found a change, which the next scan will not see.
  SourceUpdate standing_;        ///< The part of the last scan's update that says how things stand.
  TimePoint partial_until_{TimePoint::min()};
  TimePoint next_due_{TimePoint::max()};
};

}  // namespace consul_sync::source
