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
#include "daemon/declarations.h"
#include "daemon/file_claims.h"
#include "daemon/file_stamp.h"
#include "daemon/log.h"
#include "daemon/report.h"

namespace consul_sync::daemon {

/// Removals wait until the inputs have been still for this long.
inline constexpr Duration settling_time = std::chrono::seconds{2};

/// Whether the input is `-`, a pipe or a device, whose text is gone once it is read.
bool is_stream(const std::filesystem::path& input);

struct InputSettings {
  std::vector<std::filesystem::path> inputs{};
  input::Options options{};
  bool allow_empty{};
  /// May amend or refuse what a file declares.
  std::function<Result<>(input::Loaded&)> vet = [](input::Loaded&) { return Result<>{}; };
};

/// Keeps the declarations equal to what each input last said while it was whole and valid. Of a file it
/// remembers only its stamps and its IDs.
class InputFiles {
 public:
  InputFiles(InputSettings settings, Declarations& declarations, Log log);

  using BeingWritten = std::function<bool(const std::filesystem::path&)>;

  /// Reads the files that have changed, and are not being written. Returns whether any had changed.
  bool refresh(TimePoint now, const BeingWritten& being_written);
  /// Has the next refresh read every file.
  void distrust_stamps();
  /// When a refresh is needed though nothing changes.
  [[nodiscard]] TimePoint next_due() const { return next_due_; }

  [[nodiscard]] const InputHealth& health() const { return health_; }
  /// The longest that a job declares.
  [[nodiscard]] std::optional<Duration> shutdown_delay() const;
  /// Everything whose change should lead to a refresh.
  [[nodiscard]] std::vector<std::filesystem::path> paths_to_watch() const;

 private:
  struct File {
    std::size_t input{};              ///< The index of the input that it came from.
    std::vector<FileStamp> stamps{};  ///< Its own, then those of what it depends on. None until it is read.
    std::vector<WorkloadId> workloads{};
    std::vector<FileClaim> claims{};
    std::set<std::size_t> notices{};  ///< Hashes of the warnings already given.
    std::optional<Duration> shutdown_delay{};
    bool has_loaded{};
    bool spent{};  ///< Standard input or a pipe, which can be read only once, and has been.
    bool away{};   ///< Gone from its directory, but perhaps only while an editor saves it.
  };
  struct Edit {
    input::Loaded loaded;
    std::vector<FileClaim> claims;
  };
  using Edits = std::map<std::string, Edit>;

  Result<std::vector<std::filesystem::path>> list(const std::filesystem::path& input);
  bool take_roll(std::size_t input, std::set<std::string>& seen);
  [[nodiscard]] bool is_readable(const File& file) const;
  static bool is_open(const std::string& path, const File& file, const BeingWritten& being_written);
  [[nodiscard]] std::vector<std::filesystem::path> to_read(const std::set<std::string>& changed,
                                                           const BeingWritten& being_written) const;
  Edits read(const std::vector<std::filesystem::path>& paths);
  void apply(Edits edits);
  Result<> declare(File& file, Edit edit);
  void give_notices(File& file, const input::Loaded& loaded);
  void withdraw(File& file);
  [[nodiscard]] ClaimsByFile held_claims(bool with_away) const;
  void settle(TimePoint now);
  void complain(const std::string& path, const std::string& message);
  void absolve(const std::string& path);

  InputSettings settings_;
  Declarations& declarations_;
  Log log_;
  std::map<std::string, File> files_;
  std::set<std::string> directories_;
  std::set<std::size_t> unlisted_;  ///< Inputs that cannot be listed just now. Their files are left alone.
  InputHealth health_;
  TimePoint still_at_;
  TimePoint next_due_{TimePoint::max()};
};

}  // namespace consul_sync::daemon
