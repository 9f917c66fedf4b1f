#include "source/files/file_source.h"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <utility>

namespace consul_sync::source {
namespace {

// Saving a file takes several system calls, and this pause lets them finish.
constexpr auto pause_after_hint = std::chrono::milliseconds{10};
// inotify reports nothing for network file systems.
constexpr Duration scan_interval = std::chrono::seconds{10};
// A scan takes about 10 microseconds a file, so this keeps scans under half a percent of the time.
constexpr Duration scan_interval_per_file = std::chrono::milliseconds{3};
constexpr auto scan_interval_without_watch = std::chrono::seconds{1};

}  // namespace

FileSource::FileSource(FileSettings settings)
    : watch_is_stale_(settings.follow), files_(std::move(settings)) {}

Wakeup FileSource::wakeup() const {
  return {{watch_.descriptor()},
          watch_is_stale_ ? TimePoint::min() : std::min({hints_due_, scan_at_, files_.next_due()})};
}

std::optional<SourceUpdate> FileSource::poll(TimePoint now) {
  if (watch_.take_hints(now)) hints_due_ = std::min(hints_due_, now + pause_after_hint);
  // The watch is renewed by the poll after a scan, so that this work does not delay the scan's update.
  if (std::exchange(watch_is_stale_, false)) renew_watch(now);
  const auto being_written = [&](const std::filesystem::path& file) {
    return watch_.being_written(file, now);
  };
  // A rename puts a whole file in place, so that file need not wait for the pause.
  auto names = watch_.take_renamed();
  const bool has_paused = now >= hints_due_;
  const auto scan_unless_plain = [&](const std::optional<std::set<std::string>>& entries) {
    if (!has_paused || (entries && files_.are_plain_edits(*entries))) return;
    hinted_ = true;
    scan_at_ = now;
  };
  if (has_paused) {
    hints_due_ = TimePoint::max();
    const auto entries = watch_.take_entries();
    scan_unless_plain(entries);
    names = entries.value_or(names);
  }
  if (now < std::min(scan_at_, files_.next_due())) {
    auto update = files_.read_changed(names, now, being_written);
    if (update) scan_unless_plain(names);
    return update;
  }

  auto update = files_.scan(now, being_written);
  std::ranges::move(std::exchange(warnings_, {}), std::back_inserter(update.warnings));
  const auto usual = std::max(scan_interval, scan_interval_per_file * static_cast<int>(files_.count()));
  scan_at_ = now + (watch_works_ ? usual : scan_interval_without_watch);
  watch_is_stale_ = std::exchange(hinted_, false) || update.being_edited || !watch_works_;
  return update;
}

void FileSource::reload() {
  files_.forget_stamps();
  scan_at_ = TimePoint::min();
}

void FileSource::renew_watch(TimePoint now) {
  const auto differs = watch_.watch(files_.paths_to_watch());
  if (!differs && watch_works_) {
    warnings_.push_back(differs.error().message + "; looking at them every second instead");
    scan_at_ = std::min(scan_at_, now);
  }
  watch_works_ = differs.has_value();
  // A file may have changed between the scan and its new watch.
  if (differs.value_or(false)) scan_at_ = std::min(scan_at_, now + pause_after_hint);
}

}  // namespace consul_sync::source
