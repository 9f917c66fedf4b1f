#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "base/encodings.h"
#include "base/environment.h"
#include "config/functions/families.h"
#include "config/functions/patterns.h"
#include "config/hcl/diagnostic.h"

namespace consul_sync::functions {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t steps_per_file = 300;

const std::string& path_argument(Call& call, std::size_t argument) {
  constexpr std::size_t longest_path = 4096;
  const auto& path = call.string(argument);
  if (path.size() > longest_path || path.find('\0') != path.npos)
    call.fail(argument, "this cannot be a path");
  call.budget().spend(2 * path.size());
  return path;
}

// Removes `.`, `..` and any trailing slash from a path.
std::string cleaned(const fs::path& path) {
  auto text = path.lexically_normal().string();
  if (text.size() > 1) text.erase(std::max<std::size_t>(text.find_last_not_of('/') + 1, 1));
  return text.empty() ? "." : text;
}

std::string with_home(Call& call) {
  const auto& path = path_argument(call, 0);
  if (!path.starts_with('~')) return path;
  if (path != "~" && !path.starts_with("~/")) call.fail(0, "only your own home folder can be expanded");
  const auto home = environment_variable("HOME");
  if (home.empty()) call.fail_uncatchably("~ has no meaning, since HOME is not set", "write the whole path");
  return cleaned(home + path.substr(1));
}

void report(Call& call, const fs::path& path) {
  call.budget().spend(steps_per_file);
  if (call.options().on_file) call.options().on_file(path.string());
}

fs::path resolved(Call& call, const std::string& path) {
  const auto& directory = call.options().directory;
  if (directory.empty()) call.fail_uncatchably("files cannot be read here", "");
  return cleaned(fs::path{directory} / path);
}

// Reports a failed read to the caller. A failure that may be temporary, such as running out of descriptors,
// stops the evaluation: a fallback from `try`, or a shorter `fileset`, would change services in silence.
// For a failure that Nomad would meet as well, this returns the message.
std::string report_unreadable(Call& call, const fs::path& path, std::error_code problem) {
  if (call.options().on_unreadable) call.options().on_unreadable();
  auto message = fmt::format("cannot read {}: {}", hcl::cite(path.string()), problem.message());
  if (problem != std::errc::permission_denied && problem != std::errc::filename_too_long &&
      problem != std::errc::too_many_symbolic_link_levels) {
    call.fail_uncatchably(message, "");
  }
  return message;
}

fs::file_type type_of_file(Call& call, const fs::path& path) {
  std::error_code problem;
  const auto type = fs::status(path, problem).type();
  if (type == fs::file_type::none) call.fail(0, report_unreadable(call, path, problem));
  return type;
}

// Fails for anything but a regular file, because reading a pipe or a device could block for ever.
bool is_existing_file(Call& call, const fs::path& path) {
  report(call, path);
  const auto type = type_of_file(call, path);
  if (type != fs::file_type::not_found && type != fs::file_type::regular)
    call.fail(0, fmt::format("{} is not a regular file", hcl::cite(path.string())));
  return type == fs::file_type::regular;
}

std::string file_content(Call& call) {
  const auto path = resolved(call, with_home(call));
  if (!is_existing_file(call, path))
    call.fail(0, fmt::format("there is no file {}", hcl::cite(path.string())));
  std::error_code unknown_size;
  if (const auto size = fs::file_size(path, unknown_size);
      !unknown_size && size > hcl::limits::source_bytes) {
    call.fail_uncatchably(fmt::format("{} is larger than the limit of {} MiB", hcl::cite(path.string()),
                                      hcl::limits::source_bytes >> 20),
                          "");
  }
  std::ifstream in{path, std::ios::binary};
  std::string content;
  for (std::array<char, 16384> chunk{}; in;) {
    const auto size = static_cast<std::size_t>(in.read(chunk.data(), chunk.size()).gcount());
    call.budget().allocate(size);
    call.budget().scan(size);
    content.append(chunk.data(), size);
  }
  if (!in.eof()) call.fail(0, report_unreadable(call, path, {errno, std::generic_category()}));
  return content;
}

Value as_read_from_file(Call& call, Value text) {
  if (!call.options().on_file_text) return text;
  call.options().on_file_text(text.as_string());
  return text.marked(hcl::Secrecy::from_file);
}

struct FileSearch {
  Call& call;
  const RE2& pattern;
  Value::Items found{};

  // Searches `folder` and up to `levels` folders below it. `shown` is the folder's path in the results.
  void visit(const fs::path& folder, const std::string& shown, std::size_t levels) {
    report(call, folder);
    std::error_code problem;
    for (fs::directory_iterator entry{folder, problem}; !problem && entry != fs::directory_iterator{};
         entry.increment(problem)) {
      const auto name = shown + entry->path().filename().string();
      call.budget().spend(steps_per_file + name.size() * pattern.ProgramSize() / 16);
      std::error_code unreadable;
      if (levels > 0 && entry->is_directory(unreadable)) visit(entry->path(), name + '/', levels - 1);
      if (RE2::FullMatch(name, pattern) && entry->is_regular_file(unreadable))
        found.push_back(checked_text(call, name, "a file's name"));
    }
    if (problem && problem != std::errc::no_such_file_or_directory && problem != std::errc::not_a_directory)
      report_unreadable(call, folder, problem);
  }
};

}  // namespace

Value abspath(Call& call) {
  std::error_code problem;
  const auto here = fs::current_path(problem);
  if (problem) call.fail_uncatchably("the current folder is unknown: " + problem.message(), "");
  return checked_text(call, cleaned(here / path_argument(call, 0)), "the path");
}

Value basename(Call& call) {
  const auto& path = path_argument(call, 0);
  const auto trimmed = path.substr(0, path.find_last_not_of('/') + 1);
  if (trimmed.empty()) return Value::string(path.empty() ? "." : "/");
  return call.budget().text(trimmed.substr(trimmed.rfind('/') + 1));
}

Value dirname(Call& call) {
  const auto& path = path_argument(call, 0);
  return call.budget().text(cleaned(path.substr(0, path.rfind('/') + 1)));
}

Value pathexpand(Call& call) { return checked_text(call, with_home(call), "the path"); }
Value file(Call& call) { return as_read_from_file(call, checked_text(call, file_content(call), "the file")); }
Value filebase64(Call& call) {
  return as_read_from_file(call, call.budget().text(to_base64(file_content(call))));
}
Value fileexists(Call& call) {
  return Value::boolean(is_existing_file(call, resolved(call, with_home(call))));
}

Value fileset(Call& call) {
  const auto glob = cleaned("./" + path_argument(call, 1));
  const auto pattern = compile_pattern(call, 1, glob_to_pattern(glob));
  // The search starts in the deepest folder that the pattern names without a wildcard, and descends only as
  // far as the pattern can match.
  const auto fixed = glob.substr(0, glob.rfind('/', glob.find_first_of("*?[{\\")) + 1);
  const auto levels = glob.find("**") != glob.npos
                          ? hcl::limits::nesting
                          : static_cast<std::size_t>(std::ranges::count(glob.substr(fixed.size()), '/'));
  FileSearch search{call, *pattern};
  search.visit(cleaned(resolved(call, path_argument(call, 0)) / fixed), fixed, levels);
  return Value::set(Type::string(), std::move(search.found));
}

}  // namespace consul_sync::functions
