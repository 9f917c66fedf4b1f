#include "cli/declared.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>
#include <span>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "cli/fit.h"
#include "cli/suggest.h"
#include "model/text.h"

namespace consul_sync::cli {
namespace {

Error no_such_input(const std::filesystem::path& missing) {
  const auto folder = missing.parent_path();
  const auto siblings =
      input::expand(folder.empty() ? "." : folder).value_or(std::vector<std::filesystem::path>{});
  std::vector<std::string> names;
  std::string hint;
  for (const auto& sibling : siblings) {
    names.push_back(folder / sibling.filename());
    if (names.back().starts_with(missing.string() + "."))
      hint = "; did you mean " + in_quotes(names.back()) + "?";
  }
  if (hint.empty()) hint = did_you_mean(missing.string(), names);
  return {Error::Kind::invalid,
          fmt::format("there is no file or directory {}{}", in_quotes(missing.string()),
                      hint.empty() ? "; an INPUT is the path of a job or of service definitions" : hint)};
}

/// A file that is named twice, as by `dir dir/web.hcl`, counts once.
std::vector<std::filesystem::path> files_of(const InputFlags& flags, std::vector<Error>& errors) {
  std::vector<std::filesystem::path> files;
  std::set<std::filesystem::path> seen;
  for (const auto& name : flags.inputs) {
    if (std::error_code unknown; name != "-" && !std::filesystem::exists(name, unknown) && !unknown) {
      errors.push_back(no_such_input(name));
      continue;
    }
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
  for (auto& loaded : input::load_all(files_of(flags, declared.errors), *options)) {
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

Result<Declared> read_for_identity(InputFlags flags, const std::optional<Owner>& owner,
                                   const AgentConfig& agent, Console& console) {
  constexpr int highest_port = 65535;
  int made_up = 0;
  flags.given.pick_port = [&](const std::string&, const std::string&) -> Result<int> {
    return highest_port - (made_up++ % highest_port);
  };
  auto declared = read_whole(flags, owner, &agent, console);
  if (declared) declared->ports_made_up = made_up > 0;
  return declared;
}

void note_filtered(const Declared& declared, Console& console) {
  for (const auto& group : declared.filtered) console.note(group.message);
}

}  // namespace consul_sync::cli
