#include "cli/declared.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>
#include <span>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/fit.h"
#include "cli/suggest.h"

namespace consul_sync::cli {
namespace {

/// The input files and the directories that stand beside this path.
std::vector<std::string> inputs_beside(const std::filesystem::path& path) {
  const auto folder = path.parent_path();
  const auto listed = folder.empty() ? "." : folder;
  std::error_code unreadable;
  const std::filesystem::directory_iterator entries{listed, unreadable};
  if (unreadable) return {};
  std::vector<std::string> names;
  for (const auto& file : input::expand(listed).value_or(std::vector<std::filesystem::path>{}))
    names.push_back(folder / file.filename());
  for (const auto& entry : entries) {
    if (entry.is_directory(unreadable)) names.push_back(folder / entry.path().filename());
  }
  return names;
}

Error no_such_input(const std::filesystem::path& given) {
  const auto missing = given.has_filename() ? given : given.parent_path();
  const auto names = inputs_beside(missing);
  std::string hint;
  for (const auto& name : names) {
    if (name.starts_with(missing.string() + ".")) hint = "; did you mean " + in_quotes(name) + "?";
  }
  if (hint.empty()) hint = did_you_mean(missing.string(), names);
  return {
      Error::Kind::invalid,
      fmt::format("there is no file or directory {}{}", in_quotes(given.string()),
                  hint.empty() ? "; an INPUT is a job, service definitions, or a directory of them" : hint)};
}

/// A file that is named twice, as by `dir dir/web.hcl`, counts once.
std::vector<std::filesystem::path> files_of(const InputFlags& flags, std::vector<Error>& errors) {
  std::vector<std::filesystem::path> files;
  std::set<std::filesystem::path> seen;
  for (const auto& name : flags.inputs) {
    const auto expanded = expand_input(flags, name);
    if (!expanded) {
      errors.push_back(expanded.error());
      continue;
    }
    std::ranges::copy_if(*expanded, std::back_inserter(files),
                         [&](const auto& file) { return seen.insert(file.lexically_normal()).second; });
  }
  return files;
}

Result<> prepare_for(const AgentConfig* agent, input::Loaded& loaded) {
  if (agent != nullptr) return fit_namespace(loaded, *agent);
  stamp_namespace(loaded);
  return {};
}

/// Prints all the errors but the last, which ends the command.
tl::unexpected<Error> give_up(const std::vector<Error>& errors, Console& console) {
  for (const auto& error : std::span{errors}.first(errors.size() - 1)) console.error(error.message);
  return fail(errors.back());
}

}  // namespace

Result<std::vector<std::filesystem::path>> expand_input(const InputFlags& flags, const std::string& name) {
  if (std::error_code unknown; name != "-" && !std::filesystem::exists(name, unknown) && !unknown)
    return fail(no_such_input(name));
  auto expanded = input::expand(name);
  if (expanded && expanded->empty() && !flags.allow_empty) {
    return bad_usage(fmt::format(
        "the directory {} has no *.hcl, *.nomad or *.json file; if that is meant, and its owner's services "
        "should all go, give --allow-empty",
        in_quotes(name)));
  }
  return expanded;
}

Result<Declared> read_declared(const InputFlags& flags, const std::optional<Owner>& owner,
                               const AgentConfig* agent, Console& console) {
  const auto options = flags.require_inputs_and(owner).and_then([&] { return flags.options(owner); });
  if (!options) return fail(options.error());

  Declared declared{.owner = options->owner};
  std::vector<Workload> workloads;
  bool any_good = false;
  for (auto& loaded : input::load_linked(files_of(flags, declared.errors), *options)) {
    const auto usable = loaded.and_then([&](input::Loaded& file) { return prepare_for(agent, file); });
    if (!usable) {
      // A bad var file or node config fails every job in the same words.
      if (std::ranges::count(declared.errors, usable.error()) == 0) declared.errors.push_back(usable.error());
      continue;
    }
    any_good = true;
    for (const auto& warning : loaded->warnings) console.warn(warning);
    if (!owner) declared.owner = loaded->default_owner;
    std::ranges::move(loaded->workloads, std::back_inserter(workloads));
    std::ranges::move(loaded->filtered, std::back_inserter(declared.filtered));
  }
  if (!any_good && !declared.errors.empty()) return give_up(declared.errors, console);

  if (agent != nullptr) declared.workloads = workloads;
  auto desired = resolve_all(std::move(workloads), declared.owner);
  if (!desired) {
    declared.errors.push_back(desired.error());
    return give_up(declared.errors, console);
  }
  declared.desired = std::move(*desired);
  return declared;
}

Result<Declared> read_whole(const InputFlags& flags, const std::optional<Owner>& owner,
                            const AgentConfig* agent, Console& console) {
  auto declared = read_declared(flags, owner, agent, console);
  if (declared && !declared->errors.empty()) return give_up(declared->errors, console);
  return declared;
}

void note_filtered(const Declared& declared, Console& console) {
  for (const auto& group : declared.filtered) console.note(group.message);
}

}  // namespace consul_sync::cli
