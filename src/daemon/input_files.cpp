#include "daemon/input_files.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/text.h"

namespace consul_sync::daemon {

bool is_stream(const std::filesystem::path& input) {
  std::error_code ignored;
  return input == "-" || std::filesystem::is_other(input, ignored);
}

InputFiles::InputFiles(InputSettings settings, Declarations& declarations, Log log)
    : settings_(std::move(settings)), declarations_(declarations), log_(std::move(log)) {}

bool InputFiles::refresh(TimePoint now, const BeingWritten& being_written) {
  bool stirred = false;
  std::set<std::string> seen;
  for (std::size_t input = 0; input < settings_.inputs.size(); ++input)
    stirred = take_roll(input, seen) || stirred;

  bool awaiting_writer = false;
  std::set<std::string> changed;
  for (const auto& [path, file] : files_) {
    if (!is_readable(file) ||
        (!file.stamps.empty() && std::ranges::none_of(file.stamps, &FileStamp::changed)))
      continue;
    if (is_open(path, file, being_written)) {
      awaiting_writer = true;
    } else {
      changed.insert(path);
    }
  }

  stirred = stirred || awaiting_writer || !changed.empty();
  if (stirred) {
    auto edits = read(to_read(changed, being_written));
    declarations_.registrar().hold_removals(settling_time);
    still_at_ = now + settling_time;
    apply(std::move(edits));
  }
  settle(now);
  if (awaiting_writer) next_due_ = now + settling_time / 4;
  return stirred;
}

void InputFiles::distrust_stamps() {
  for (auto& [path, file] : files_) file.stamps.clear();
}

std::optional<Duration> InputFiles::shutdown_delay() const {
  std::optional<Duration> longest;
  for (const auto& [path, file] : files_) longest = std::max(longest, file.shutdown_delay);
  return longest;
}

std::vector<std::filesystem::path> InputFiles::paths_to_watch() const {
  std::set<std::string> paths{settings_.inputs.begin(), settings_.inputs.end()};
  std::error_code ignored;
  for (const auto& [path, file] : files_) {
    // The watch on a directory covers its plain files.
    if (std::filesystem::is_symlink(path, ignored)) paths.insert(path);
    for (const auto& stamp : file.stamps) {
      if (stamp.path() != path) paths.insert(stamp.path());
    }
  }
  std::erase_if(paths, [](const std::string& path) { return is_stream(path); });
  return {paths.begin(), paths.end()};
}

Result<std::vector<std::filesystem::path>> InputFiles::list(const std::filesystem::path& input) {
  std::error_code ignored;
  if (input != "-" && std::filesystem::is_directory(input, ignored)) directories_.insert(input);
  auto found = input::expand(input);
  if (!found || !directories_.contains(input)) return found;
  if (*found == std::vector{input})
    return fail(Error::Kind::invalid, printable(input.string()) + ": error: the directory is gone");
  if (found->empty() && !settings_.allow_empty) {
    return fail(Error::Kind::invalid,
                printable(input.string()) +
                    ": error: no *.hcl, *.nomad or *.json file is left; to remove every "
                    "service when that happens, give --allow-empty");
  }
  return found;
}

/// Notes which of the input's files are there. Returns whether one has come or gone.
bool InputFiles::take_roll(std::size_t input, std::set<std::string>& seen) {
  const auto& name = settings_.inputs[input];
  const auto found = list(name);
  if (!found) {
    complain(name, found.error().message);
    unlisted_.insert(input);
    return false;
  }
  bool differs = unlisted_.erase(input) > 0;
  if (differs) absolve(name);
  std::set<std::string> present;
  for (const auto& path : *found) {
    // A file that is named twice, as by `dir ./dir/web.hcl`, counts once.
    if (!seen.insert(path.lexically_normal()).second) continue;
    present.insert(path);
    files_.try_emplace(path, File{.input = input});
  }
  for (auto& [path, file] : files_) {
    if (file.input != input || file.away != present.contains(path)) continue;
    file.away = !file.away;
    file.stamps.clear();
    differs = true;
  }
  return differs;
}

bool InputFiles::is_readable(const File& file) const {
  return !file.away && !file.spent && !unlisted_.contains(file.input);
}

bool InputFiles::is_open(const std::string& path, const File& file, const BeingWritten& being_written) {
  return being_written(path) || std::ranges::any_of(file.stamps, [&](const FileStamp& stamp) {
           return being_written(stamp.path());
         });
}

// One file's edit can mend another, by giving up an ID. And `--group` is judged against all jobs together.
std::vector<std::filesystem::path> InputFiles::to_read(const std::set<std::string>& changed,
                                                       const BeingWritten& being_written) const {
  std::vector<std::filesystem::path> paths;
  for (const auto& [path, file] : files_) {
    const bool affected = health_.errors.contains(path) || !settings_.options.group.empty();
    if (changed.contains(path) || (affected && is_readable(file) && !is_open(path, file, being_written)))
      paths.emplace_back(path);
  }
  return paths;
}

InputFiles::Edits InputFiles::read(const std::vector<std::filesystem::path>& paths) {
  const auto read_at = FileStamp::now();
  std::vector<input::Reads> reads;
  auto results = input::load_all(paths, settings_.options, &reads);
  settings_.options.reads_a_part = true;  // From now on, only the files that change.
  Edits edits;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const auto& path = paths[index].native();
    auto& file = files_.at(path);
    file.spent = is_stream(path);
    file.stamps = {{path, read_at}};
    for (const auto& other : reads[index].other_files) file.stamps.emplace_back(other, read_at);

    auto& loaded = results[index];
    if (const auto vetted = loaded.and_then(settings_.vet); !vetted) {
      complain(path, vetted.error().message);
      continue;
    }
    // From now on a job is read without the others, one of which may be what declares a variable.
    if (loaded->kind == input::Loaded::Kind::job) settings_.options.allow_undeclared_vars = true;
    auto claims = claims_of(loaded->workloads);
    edits.emplace(path, Edit{std::move(*loaded), std::move(claims)});
  }
  return edits;
}

void InputFiles::apply(Edits edits) {
  ClaimsByFile wanted;
  for (const auto& [path, edit] : edits) wanted.emplace(path, edit.claims);
  // A file that is away yields to any other, which is what makes a rename seamless.
  for (const auto& [path, message] : find_clashes(held_claims(false), wanted)) {
    complain(path, message);
    wanted.erase(path);
    edits.erase(path);
  }
  for (const auto& path : find_givers(held_claims(true), wanted)) withdraw(files_.at(path));
  for (auto& [path, edit] : edits) {
    if (const auto declared = declare(files_.at(path), std::move(edit))) {
      absolve(path);
    } else {
      complain(path, declared.error().message);
    }
  }
}

ClaimsByFile InputFiles::held_claims(bool with_away) const {
  ClaimsByFile held;
  for (const auto& [path, file] : files_) {
    if (with_away || !file.away) held.emplace(path, file.claims);
  }
  return held;
}

Result<> InputFiles::declare(File& file, Edit edit) {
  give_notices(file, edit.loaded);
  auto& workloads = edit.loaded.workloads;
  for (const auto& id : std::exchange(file.workloads, {})) {
    if (std::ranges::find(workloads, id, &Workload::id) == workloads.end()) declarations_.remove(id);
  }
  file.claims = std::move(edit.claims);
  file.shutdown_delay = edit.loaded.shutdown_delay;
  Result<> outcome;
  for (auto& workload : workloads) {
    file.workloads.push_back(workload.id);
    if (auto set = declarations_.set(std::move(workload), edit.loaded.child_environment); !set) outcome = set;
  }
  file.has_loaded = file.has_loaded || outcome;
  return outcome;
}

void InputFiles::give_notices(File& file, const input::Loaded& loaded) {
  const auto before = std::exchange(file.notices, {});
  const auto give = [&](Severity severity, const std::string& message) {
    const auto hash = std::hash<std::string>{}(message);
    if (file.notices.insert(hash).second && !before.contains(hash)) log_(severity, message);
  };
  for (const auto& warning : loaded.warnings) give(Severity::warning, warning);
  for (const auto& group : loaded.filtered) give(Severity::info, group.message);
}

void InputFiles::withdraw(File& file) {
  for (const auto& id : std::exchange(file.workloads, {})) declarations_.remove(id);
  file.claims.clear();
}

/// Lets go of the files that have stayed away, and says when the inputs are whole.
void InputFiles::settle(TimePoint now) {
  next_due_ = TimePoint::max();
  for (auto entry = files_.begin(); entry != files_.end();) {
    auto& [path, file] = *entry;
    const bool leaving = file.away && !unlisted_.contains(file.input);
    if (leaving && now >= still_at_) {
      log_(Severity::info, printable(path) + " is gone");
      withdraw(file);
      health_.errors.erase(path);
      entry = files_.erase(entry);
    } else {
      if (leaving) next_due_ = still_at_;
      ++entry;
    }
  }
  if (health_.whole || !unlisted_.empty()) return;
  health_.whole = std::ranges::all_of(files_, [](const auto& entry) { return entry.second.has_loaded; });
  if (health_.whole) declarations_.registrar().restored();
}

void InputFiles::complain(const std::string& path, const std::string& message) {
  // One bad var file fails every job in the same words.
  const bool known =
      std::ranges::any_of(health_.errors, [&](const auto& error) { return error.second == message; });
  health_.errors[path] = message;
  if (!known) log_(Severity::error, message);
}

void InputFiles::absolve(const std::string& path) {
  if (health_.errors.erase(path) > 0) log_(Severity::info, printable(path) + " loads again");
}

}  // namespace consul_sync::daemon
