#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

// Ways to tell whether a file has changed, or is still changing, without keeping its text.

namespace consul_sync::source {

/// A file's inode, size and change time when it was read.
class FileStamp {
 public:
  /// A time on the clock that the kernel uses for files, which advances in ticks of a few milliseconds.
  using FileTime = std::chrono::nanoseconds;
  static FileTime now();

  /// Stamps a file whose reading began at `read_at`. Symlinks are followed, and the file need not exist.
  FileStamp(std::string path, FileTime read_at);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::int64_t size() const { return identity_.size; }
  [[nodiscard]] bool is_directory() const { return identity_.is_directory; }
  /// Whether the file changed while it was read, or in the same tick, so that the stamp proves nothing.
  [[nodiscard]] bool is_doubtful() const { return doubtful_; }
  /// Whether the file may differ from what was read.
  [[nodiscard]] bool changed() const;

 private:
  struct Identity {
    int error{};
    std::uint64_t device{};
    std::uint64_t inode{};
    std::int64_t size{};
    FileTime changed_at{};
    bool is_directory{};
    bool operator==(const Identity&) const = default;
  };
  static Identity identify(const std::string& path);

  std::string path_;
  Identity identity_;
  bool doubtful_;
};

/// Returns a hash of `seed` and the file's bytes, or just `seed` unless it is a readable regular file.
std::size_t hash_file(const std::string& path, std::size_t seed);

enum class Writer { none, present, unknown };

/// Asks the kernel whether a program has the file open for writing. The answer is `none` if the file has not
/// been modified within `recently`. The kernel answers only the file's owner and root.
Writer find_writer(const std::string& path, std::chrono::nanoseconds recently);

}  // namespace consul_sync::source
