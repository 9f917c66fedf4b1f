#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace consul_sync::daemon {

/// Tells whether a file has changed since it was read, without keeping or reading its text.
class FileStamp {
 public:
  /// A time on the clock that dates files, which moves in ticks of some milliseconds.
  using FileTime = std::chrono::nanoseconds;
  static FileTime now();

  /// Stamps a file, through any symlinks, whose reading began at `read_at`. It need not exist.
  FileStamp(std::string path, FileTime read_at);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool changed() const;

 private:
  struct Identity {
    int error{};
    std::uint64_t device{};
    std::uint64_t inode{};
    std::int64_t size{};
    FileTime changed_at{};
    bool operator==(const Identity&) const = default;
  };
  static Identity identify(const std::string& path);

  std::string path_;
  Identity identity_;
  /// It changed as it was read, or so shortly before that a further change could bear the same date.
  bool doubtful_;
};

}  // namespace consul_sync::daemon
