#include "source/files/file_stamp.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/posix.h"
#include "config/hcl/bounds.h"

namespace consul_sync::source {
namespace {

FileStamp::FileTime to_file_time(const timespec& time) {
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

/// Opens only a regular file, because merely opening a pipe or a device has effects.
Descriptor open_regular_file(const std::string& path, struct stat& status) {
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return Descriptor{open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
}

}  // namespace

FileStamp::FileTime FileStamp::now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME_COARSE, &time);
  return to_file_time(time);
}

FileStamp::FileStamp(std::string path, FileTime read_at)
    : path_(std::move(path)),
      identity_(identify(path_)),
      // A change time far in the future comes from another machine's clock, and is ignored.
      doubtful_(identity_.changed_at >= read_at && identity_.changed_at < now() + std::chrono::seconds{1}) {}

bool FileStamp::changed() const { return doubtful_ || identify(path_) != identity_; }

FileStamp::Identity FileStamp::identify(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {.error = errno};
  return {
      0, status.st_dev, status.st_ino, status.st_size, to_file_time(status.st_ctim), S_ISDIR(status.st_mode)};
}

std::size_t hash_file(const std::string& path, std::size_t seed) {
  struct stat status{};
  const auto file = open_regular_file(path, status);
  std::array<char, 16384> buffer;
  // The loader refuses a larger file, so the rest of one makes no difference.
  for (std::size_t total = 0; file && total <= hcl::limits::source_bytes; total += buffer.size()) {
    const auto count = read(file.get(), buffer.data(), buffer.size());
    if (count <= 0) break;
    seed = XXH3_64bits_withSeed(buffer.data(), count, seed);
  }
  return seed;
}

Writer find_writer(const std::string& path, std::chrono::nanoseconds recently) {
  struct stat status{};
  const auto file = open_regular_file(path, status);
  if (!file || std::chrono::abs(FileStamp::now() - to_file_time(status.st_mtim)) >= recently)
    return Writer::none;
  // The kernel refuses a read lease on a file that is open for writing. If a writer arrives
  // while we hold the lease, we get a signal, so this chooses one that is ignored by default.
  fcntl(file.get(), F_SETSIG, SIGURG);
  if (fcntl(file.get(), F_SETLEASE, F_RDLCK) == 0) {
    fcntl(file.get(), F_SETLEASE, F_UNLCK);
    return Writer::none;
  }
  return errno == EAGAIN ? Writer::present : Writer::unknown;
}

}  // namespace consul_sync::source
