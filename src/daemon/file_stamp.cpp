#include "daemon/file_stamp.h"

#include <cerrno>
#include <ctime>
#include <utility>

#include <sys/stat.h>

namespace consul_sync::daemon {
namespace {

FileStamp::FileTime to_file_time(const timespec& time) {
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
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
      // A date that is well in the future comes from another machine's clock, and says nothing.
      doubtful_(identity_.changed_at >= read_at && identity_.changed_at < now() + std::chrono::seconds{1}) {}

bool FileStamp::changed() const { return doubtful_ || identify(path_) != identity_; }

FileStamp::Identity FileStamp::identify(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {.error = errno};
  return {0, status.st_dev, status.st_ino, status.st_size, to_file_time(status.st_ctim)};
}

}  // namespace consul_sync::daemon
