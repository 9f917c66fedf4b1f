#include "source/files/file_watch.h"

#include <array>
#include <cerrno>
#include <deque>
#include <system_error>
#include <utility>

#include <sys/inotify.h>
#include <unistd.h>

namespace consul_sync::source {
namespace {

constexpr auto watched_events =
    IN_CREATE | IN_DELETE | IN_MOVE | IN_ATTRIB | IN_MODIFY | IN_CLOSE_WRITE | IN_DELETE_SELF | IN_MOVE_SELF;

// The kernel's own limit.
constexpr int max_symlinks = 40;

}  // namespace

// Resolves the path as the kernel would, and records each directory entry that someone might replace in order
// to change the file: every symlink, and either the last entry or the first one that is missing.
void FileWatch::trace(const std::filesystem::path& path, Interests& interests) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const auto whole = fs::absolute(path, ignored);
  std::deque<fs::path> rest{whole.begin(), whole.end()};
  fs::path at;
  for (int symlinks = 0; !rest.empty() && symlinks <= max_symlinks;) {
    const auto name = std::move(rest.front());
    rest.pop_front();
    if (name.empty() || name == ".") continue;
    const auto next = name == ".." ? at.parent_path() : at / name;
    const auto status = fs::symlink_status(next, ignored);
    if (fs::exists(status) && !fs::is_symlink(status)) {
      at = next;
      continue;
    }
    interests[at].names.insert(name);
    if (!fs::exists(status)) return;
    const auto target = fs::read_symlink(next, ignored);
    rest.insert(rest.begin(), target.begin(), target.end());
    ++symlinks;
  }
  interests[at.parent_path()].names.insert(at.filename());
  // The file itself is watched too, because the directory of a bind-mounted file gets no events for it.
  interests[at].everything = true;
}

Result<bool> FileWatch::watch(const std::vector<std::filesystem::path>& paths) {
  if (!inotify_) inotify_ = Descriptor{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  if (!inotify_) return system_failure("cannot watch files (see fs.inotify.max_user_instances)");

  Interests interests;
  for (const auto& path : paths) trace(path, interests);
  std::multimap<int, std::string> added;
  Result<> outcome;
  for (const auto& [path, interest] : interests) {
    const int id = inotify_add_watch(inotify_.get(), path.c_str(), watched_events);
    if (id >= 0) added.emplace(id, path);
    if (id < 0 && errno == ENOSPC)
      outcome = system_failure("cannot watch files (see fs.inotify.max_user_watches)");
  }
  for (const auto& [id, path] : paths_) {
    if (!added.contains(id)) inotify_rm_watch(inotify_.get(), id);
  }
  const bool differs = added != paths_ || interests != interests_;
  paths_ = std::move(added);
  interests_ = std::move(interests);
  return outcome.map([&] { return differs; });
}

bool FileWatch::take_hints(TimePoint now) {
  alignas(inotify_event) std::array<char, 16384> buffer;
  bool hinted = false;
  for (ssize_t count = 0; inotify_ && (count = read(inotify_.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + count;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      hinted = is_hint(*event, now) || hinted;
      at += sizeof(inotify_event) + event->len;
    }
  }
  return hinted;
}

bool FileWatch::is_hint(const inotify_event& event, TimePoint now) {
  if ((event.mask & IN_Q_OVERFLOW) != 0) {
    writing_since_.clear();
    entries_.reset();
    return true;
  }
  const std::string name = event.len > 0 ? event.name : "";
  bool hint = false;
  for (auto [watched, last] = paths_.equal_range(event.wd); watched != last; ++watched) {
    const auto& path = watched->second;
    const auto& interest = interests_.at(path);
    if (!name.empty() && !interest.everything && !interest.names.contains(name)) continue;
    const auto file = name.empty() ? path : (std::filesystem::path{path} / name).string();
    if ((event.mask & IN_MODIFY) != 0) {
      // Only the first write counts, so that a log file among the inputs costs nothing.
      hint = writing_since_.try_emplace(file, now).second || hint;
    } else {
      if ((event.mask & IN_ATTRIB) == 0) writing_since_.erase(file);
      if ((event.mask & IN_MOVED_TO) != 0) renamed_.insert(name);
      hint = true;
    }
    if (hint) note_entry(name, interest);
  }
  return hint;
}

void FileWatch::note_entry(const std::string& name, const Interest& interest) {
  if (name.empty() || interest.names.contains(name)) entries_.reset();
  if (entries_) entries_->insert(name);
}

bool FileWatch::being_written(const std::filesystem::path& file, TimePoint now) const {
  if (writing_since_.empty()) return false;
  std::error_code ignored;
  const auto found = writing_since_.find(std::filesystem::canonical(file, ignored));
  return found != writing_since_.end() && now < found->second + longest_write;
}

}  // namespace consul_sync::source
