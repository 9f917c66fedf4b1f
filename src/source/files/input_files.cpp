#include "source/files/input_files.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iterator>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"
#include "source/files/file_watch.h"
#include "source/source_set.h"

namespace consul_sync::source {
namespace {

namespace fs = std::filesystem;

// How soon a scan is repeated while a file is being written, or while something cannot be read or listed.
constexpr Duration retry_interval = std::chrono::seconds{1};
constexpr Duration longest_retry_wait = std::chrono::minutes{5};

/// Whether reading the file again and again would delay the edits of other files.
bool is_large(const std::vector<FileStamp>& stamps) {
  constexpr std::int64_t largest_small_file = 256 << 10;
  return !stamps.empty() && stamps.front().size() > largest_small_file;
}

bool has_changed(const std::vector<FileStamp>& stamps) {
  return stamps.empty() || std::ranges::any_of(stamps, &FileStamp::changed);
}

}  // namespace

bool is_stream(const fs::path& input) {
  std::error_code ignored;
  return input == "-" || fs::is_other(input, ignored);
}

InputFiles::InputFiles(FileSettings settings)
    : settings_(std::move(settings)), linker_(settings_.options.owner) {}

SourceUpdate InputFiles::scan(TimePoint now, const BeingWritten& being_written) {
  Scan scan{now, being_written};
  next_due_ = TimePoint::max();
  std::set<std::string> seen;
  for (std::size_t input = 0; input < settings_.inputs.size(); ++input) list_files(input, seen, scan);
  const auto warned =
      std::exchange(listing_warnings_, {scan.listing_warnings.begin(), scan.listing_warnings.end()});
  std::ranges::set_difference(listing_warnings_, warned, std::back_inserter(scan.update.warnings));
  expire_missing_files(scan);
  read_and_report(files_to_read(scan), scan);
  has_scanned_ = true;
  dependencies_changed_ = false;

  for (const auto& [path, file] : files_) {
    // An overdue retry is waiting for a writer or a listing, and those schedule scans of their own.
    if (file.retry_at > now) scan_again_by(*file.retry_at);
  }

  const auto has_been_read = [](const auto& entry) { return entry.second.hash.has_value(); };
  scan.update.complete = unlisted_.empty() && std::ranges::all_of(files_, has_been_read);
  scan.update.may_be_partial = now < partial_until_;
  if (scan.update.may_be_partial) scan_again_by(partial_until_);
  standing_ = {.missing = scan.update.missing,
               .problems = scan.update.problems,
               .complete = scan.update.complete,
               .may_be_partial = scan.update.may_be_partial};
  return std::move(scan.update);
}

std::optional<SourceUpdate> InputFiles::read_changed(const std::set<std::string>& names, TimePoint now,
                                                     const BeingWritten& being_written) {
  // A chosen group is looked for in all jobs together.
  if (!settings_.options.group.empty()) return {};
  Scan scan{now, being_written, standing_};
  std::set<fs::path> chosen;
  for (const auto& input : settings_.inputs) {
    for (const auto& name : names) {
      const auto path = input.filename() == name && !directories_.contains(input) ? input : input / name;
      const auto file = files_.find(path);
      if (file == files_.end() || !file->second.hash) continue;
      confirm_doubtful_stamp(path, file->second);
      if (has_changed(file->second.stamps) && can_read_now(path, file->second, scan)) chosen.insert(path);
    }
  }
  if (chosen.empty() && !scan.update.being_edited) return {};
  changed_since_scan_ = true;
  read_and_report({chosen.begin(), chosen.end()}, scan);
  return std::move(scan.update);
}

bool InputFiles::are_plain_edits(const std::set<std::string>& names) const {
  // An edit may mend another file's error, and a function may have listed a directory.
  const auto may_be_concerned = [](const auto& entry) {
    const File& file = entry.second;
    return file.error || file.retry_at || file.stamps.empty() ||
           std::ranges::any_of(file.stamps, &FileStamp::is_directory);
  };
  if (dependencies_changed_ || !settings_.options.group.empty() ||
      std::ranges::any_of(files_, may_be_concerned))
    return false;
  return std::ranges::all_of(directories_, [&](const fs::path& directory) {
    return std::ranges::all_of(names, [&](const std::string& name) {
      std::error_code ignored;
      const auto type = fs::symlink_status(directory / name, ignored).type();
      return type == (files_.contains(directory / name) ? fs::file_type::regular : fs::file_type::not_found);
    });
  });
}

void InputFiles::forget_stamps() {
  for (auto& [path, file] : files_) file.stamps.clear();
}

std::vector<fs::path> InputFiles::paths_to_watch() const {
  std::set<std::string> paths{settings_.inputs.begin(), settings_.inputs.end()};
  std::error_code ignored;
  for (const auto& [path, file] : files_) {
    // The watch on a directory covers its regular files.
    if (fs::is_symlink(path, ignored)) paths.insert(path);
    for (const auto& stamp : file.stamps) {
      if (stamp.path() != path) paths.insert(stamp.path());
    }
  }
  std::erase_if(paths, [](const std::string& path) { return is_stream(path); });
  return {paths.begin(), paths.end()};
}

Result<std::vector<fs::path>> InputFiles::expand(const fs::path& input, Scan& scan) {
  if (input::is_directory_input(input)) directories_.insert(input);
  auto found = input::expand(input, &scan.listing_warnings);
  if (!found || !directories_.contains(input)) return found;
  if (*found == std::vector{input})
    return fail(Error::Kind::invalid, printable(input.string()) + ": error: the directory is gone");
  if (const auto allowed = found->empty() ? settings_.check_empty_directory(input) : Result<>{}; !allowed)
    return fail(allowed.error());
  return found;
}

/// Records which of the input's files exist. If it cannot be listed, its files are left as they were.
void InputFiles::list_files(std::size_t input, std::set<std::string>& seen, Scan& scan) {
  const auto& name = settings_.inputs[input];
  const auto found = expand(name, scan);
  if (!found) {
    scan.update.problems.emplace(name, found.error());
    unlisted_.insert(input);
    scan_again_by(scan.now + retry_interval);
    return;
  }
  const bool was_unlisted = unlisted_.erase(input) > 0;
  note_whether_empty(input, found->empty(), scan);
  std::set<std::string> present;
  for (const auto& path : *found) {
    // A file that is named twice, as by `dir ./dir/web.hcl`, counts once.
    if (!seen.insert(path.lexically_normal()).second) continue;
    present.insert(path);
    if (!files_.contains(path)) {
      files_.emplace(
          path, File{.input = input, .is_stream = !has_scanned_ && is_stream(path), .found_at = scan.now});
    }
  }
  for (auto& [path, file] : files_) {
    if (file.input != input) continue;
    // A file that a pipe has replaced is not listed. It counts as unreadable, and keeps its services.
    const bool missing = !present.contains(path) && !is_stream(path);
    if (missing == file.missing_since.has_value() && !was_unlisted) continue;
    file.missing_since = missing ? std::optional{scan.now} : std::nullopt;
    file.stamps.clear();
    scan.update.being_edited = true;
  }
}

void InputFiles::note_whether_empty(std::size_t input, bool is_empty, Scan& scan) {
  if (!is_empty || settings_.empty_delay == Duration::zero()) {
    kept_until_.erase(input);
    return;
  }
  const auto [kept_until, is_new] = kept_until_.try_emplace(input, after(scan.now, settings_.empty_delay));
  if (!is_new) return;
  if (!has_scanned_) {
    // The services that an earlier run left may belong to files that are about to come back.
    partial_until_ = std::max(partial_until_, kept_until->second);
    return;
  }
  scan.update.warnings.push_back(
      fmt::format("the directory {} is empty; its services are removed if it stays so for {}",
                  in_quotes(settings_.inputs[input].string()), format_duration(settings_.empty_delay)));
}

TimePoint InputFiles::gone_at(const File& missing) const {
  if (unlisted_.contains(missing.input)) return TimePoint::max();
  const auto kept_until = kept_until_.find(missing.input);
  return std::max(*missing.missing_since + settling_time,
                  kept_until != kept_until_.end() ? kept_until->second : TimePoint::min());
}

void InputFiles::expire_missing_files(Scan& scan) {
  for (const auto& [path, file] : files_) {
    if (!file.missing_since) continue;
    if (scan.now >= gone_at(file)) {
      scan.update.gone.push_back(path);
    } else {
      scan.update.missing.insert(path);
      scan_again_by(gone_at(file));
    }
  }
  for (const auto& path : scan.update.gone) {
    files_.erase(path);
    linker_.forget(path);
  }
}

bool InputFiles::is_listed(const File& file) const {
  return !file.missing_since && !unlisted_.contains(file.input);
}

/// Returns false for a stream that has been read, and for a file that a program is still writing.
bool InputFiles::can_read_now(const std::string& path, const File& file, Scan& scan) {
  if (!is_listed(file) || (file.is_stream && file.hash)) return false;
  if (!settings_.follow) return true;
  bool is_open = scan.being_written(path) || std::ranges::any_of(file.stamps, [&](const FileStamp& stamp) {
                   return scan.being_written(stamp.path());
                 });
  // The writer of a new file may have opened it before the watch began, so the kernel is asked too.
  if (!is_open && !file.hash && scan.now < file.found_at + longest_write) {
    const auto writer = find_writer(path, longest_write);
    is_open = writer == Writer::present;
    if (writer == Writer::unknown && !has_scanned_)
      partial_until_ = std::max(partial_until_, scan.now + longest_write);
  }
  if (is_open) {
    scan.update.being_edited = true;
    scan_again_by(scan.now + retry_interval);
  }
  return !is_open;
}

/// A file that is read as soon as it is saved gets a doubtful stamp. Comparing its text saves a second parse.
void InputFiles::confirm_doubtful_stamp(const std::string& path, File& file) {
  if (file.is_stream || !file.text_hash || file.stamps.empty() || !file.stamps.front().is_doubtful()) return;
  const auto read_at = FileStamp::now();
  if (input::read_text_hash(path) == file.text_hash) file.stamps.front() = {path, read_at};
}

std::vector<fs::path> InputFiles::files_to_read(Scan& scan) {
  std::set<std::string> chosen;
  bool any_changed = std::exchange(changed_since_scan_, false) || scan.update.being_edited;
  for (auto& [path, file] : files_) {
    confirm_doubtful_stamp(path, file);
    const bool changed = has_changed(file.stamps);
    if (!(changed || (file.retry_at && scan.now >= *file.retry_at)) || !can_read_now(path, file, scan))
      continue;
    chosen.insert(path);
    any_changed = any_changed || changed;
  }
  // The loader looks for a chosen group in all jobs together. And an edit of one job can mend another, for
  // example by declaring a variable.
  const bool read_all = !settings_.options.group.empty() && (any_changed || !chosen.empty());
  for (const auto& [path, file] : files_) {
    const bool may_be_mended = any_changed && file.error && !is_large(file.stamps);
    if ((read_all || may_be_mended) && can_read_now(path, file, scan)) chosen.insert(path);
  }
  return {chosen.begin(), chosen.end()};
}

void InputFiles::read_and_report(const std::vector<fs::path>& paths, Scan& scan) {
  read(paths, scan);
  read_files_for_linker(scan);
  report_declarations(scan);
}

void InputFiles::read(const std::vector<fs::path>& paths, Scan& scan) {
  if (paths.empty()) return;
  const auto read_at = FileStamp::now();
  std::vector<input::Reads> reads;
  auto results = input::load_all(paths, settings_.options, &reads);
  // Later scans read only the files that change, and must not wait for a pipe that has replaced one.
  settings_.options.reads_a_part = true;
  settings_.options.allow_streams = false;

  for (std::size_t index = 0; index < paths.size(); ++index) {
    const auto& path = paths[index].native();
    record_reading(path, reads[index], read_at, scan);
    auto& file = files_.at(path);
    auto& loaded = results[index];
    file.error = loaded ? std::nullopt : std::optional{loaded.error()};
    if (!loaded) {
      scan.update.changed[path].error = file.error;
      continue;
    }
    // From now on a file is read without the others, and one of those may be what declares a variable.
    if (loaded->kind == input::Loaded::Kind::job ||
        loaded->variables != input::Loaded::Variables::not_evaluated)
      settings_.options.allow_undeclared_vars = true;
    linker_.remember(path, *loaded, file.is_stream);
    scan.loaded.emplace(path, std::move(*loaded));
  }
}

void InputFiles::record_reading(const std::string& path, const input::Reads& reads,
                                FileStamp::FileTime read_at, Scan& scan) {
  auto& file = files_.at(path);
  std::size_t hash = 0;
  if (settings_.follow) {
    hash = hash_file(path, hash);
    for (const auto& other : reads.other_files) hash = hash_file(other, hash);
  }
  file.text_hash = reads.text_hash;
  const auto before = std::exchange(file.stamps, {{path, read_at}});
  for (const auto& other : reads.other_files) file.stamps.emplace_back(other, read_at);
  dependencies_changed_ |= !std::ranges::equal(before, file.stamps, {}, &FileStamp::path, &FileStamp::path);
  // Saving the same bytes again is no edit. With a doubtful stamp, the loader may have seen other bytes.
  if (std::exchange(file.hash, hash) != hash || std::ranges::any_of(file.stamps, &FileStamp::is_doubtful))
    scan.update.being_edited = true;

  const bool was_retry = std::exchange(file.retry_at, {}).has_value();
  if (!reads.unreadable || file.is_stream) return;
  // A large file may have failed by exhausting the memory, so it is retried less and less often.
  file.retry_wait =
      was_retry && is_large(file.stamps) ? std::min(2 * file.retry_wait, longest_retry_wait) : retry_interval;
  file.retry_at = scan.now + file.retry_wait;
}

/// Reads the good files of which the linker needs a copy and has none.
void InputFiles::read_files_for_linker(Scan& scan) {
  for (const auto& [path, loaded] : scan.loaded) {
    if (linker_.needs(path)) linker_.remember(path, loaded, true);
  }
  std::vector<fs::path> paths;
  for (const auto& [path, file] : files_) {
    if (linker_.needs(path) && !file.error && can_read_now(path, file, scan)) paths.emplace_back(path);
  }
  read(paths, scan);
}

/// Adds to the update each file that has loaded, or whose links to other files have changed.
void InputFiles::report_declarations(Scan& scan) {
  if (scan.loaded.empty() && scan.update.gone.empty()) return;
  for (auto& [path, linked] : linker_.link(std::move(scan.loaded))) {
    auto& change = scan.update.changed[path];
    const auto& load_error = files_.at(path).error;
    change.error = load_error ? load_error : linked.error;
    if (!change.error && !linked.loaded.container_errors.empty())
      change.error = {Error::Kind::invalid, linked.loaded.container_errors};
    if (const auto prepared = settings_.prepare(linked.loaded)) {
      change.declaration = declaration_of(std::move(linked.loaded));
    } else {
      change.error = prepared.error();
      if (auto& file = files_.at(path); prepared.error().kind != Error::Kind::invalid && !file.is_stream)
        file.retry_at = scan.now + 2 * retry_interval;
    }
  }
}

void InputFiles::scan_again_by(TimePoint time) { next_due_ = std::min(next_due_, time); }

}  // namespace consul_sync::source
