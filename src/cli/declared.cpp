#include "cli/declared.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>
#include <span>
#include <system_error>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"
#include "cli/fit.h"
#include "cli/owner_flags.h"
#include "cli/suggest.h"
#include "config/input/files.h"
#include "daemon/presence.h"
#include "source/files/file_source.h"

namespace consul_sync::cli {
namespace {

/// Returns the input files and the directories that are in this path's directory.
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

Result<> check_empty_directory(const std::filesystem::path& directory, bool allow_empty) {
  if (allow_empty) return {};
  if (const auto listed = input::list_directory(directory); listed && !listed->directories.empty()) {
    return bad_usage(
        fmt::format("the directory {} has no input file, and the directories in it are not read; give those "
                    "as inputs, such as {}",
                    in_quotes(directory.string()), in_quotes(listed->directories.front().string())));
  }
  return bad_usage(
      fmt::format("the directory {} has no *.hcl, *.nomad, *.job or *.json file; if that is meant, and its "
                  "owner's services "
                  "should all go, give --allow-empty",
                  in_quotes(directory.string())));
}

/// Warns of the file's first check with an interval over a minute. Scripts that consul-sync runs itself are
/// exempt.
void warn_of_long_intervals(input::Loaded& loaded) {
  const auto is_slow = [](const Check& check) {
    return check.interval > std::chrono::minutes{1} && !std::holds_alternative<LocalScriptProbe>(check.probe);
  };
  for (const auto& workload : loaded.workloads) {
    for (const auto& service : workload.services) {
      if (service.node) continue;
      for (const auto* part : with_sidecar(service)) {
        const auto slow = std::ranges::find_if(part->checks, is_slow);
        if (slow == part->checks.end()) continue;
        const auto warning = fmt::format(
            "warning: service {} has a check with an interval of {}; after the agent restarts, it can be "
            "critical for that long, so use 1m or less",
            in_quotes(service.name), format_duration(slow->interval));
        loaded.warnings.push_back(invalid(service, warning).message);
        return;
      }
    }
  }
}

void add_errors(const InputFlags& flags, Declared& declared) {
  for (const auto& [name, message] : declared.failures) {
    const auto exists = std::ranges::count(flags.inputs, name) > 0 ? check_exists(name) : Result<>{};
    // An engine that is away is a failure, and no mistake of the user's.
    const auto kind = name == docker::engine_problem ? Error::Kind::unreachable : Error::Kind::invalid;
    auto error = exists ? Error{kind, message} : exists.error();
    // A bad var file or node config fails every job with the same message.
    if (std::ranges::count(declared.errors, error) > 0) continue;
    declared.errors.push_back(std::move(error));
    declared.bad_inputs.push_back(name);
  }
}

/// Returns the source that reads the engine's containers once. Unless an owner is given, it sets `owner` to
/// the engine's default.
Result<std::unique_ptr<source::Source>> containers_once(const InputFlags& flags,
                                                        const input::Options& options,
                                                        const AgentConfig* agent, bool owner_is_given,
                                                        Owner& owner) {
  const auto engine = flags.engine.address();
  if (!engine) return fail(engine.error());
  if (!owner_is_given) {
    const auto by_default = default_owner_of(*engine, agent, options.address);
    if (!by_default) return fail(by_default.error());
    owner = by_default->owner;
  }
  docker::ContainerRules rules{options.container_settings()};
  if (agent != nullptr) rules = with_agent(std::move(rules), owner, *agent);
  rules.services.follows_healthchecks = agent != nullptr && daemon::is_present(owner, *agent);
  return std::make_unique<docker::DockerSource>(*engine, rules, docker::DockerSource::Mode::once);
}

}  // namespace

Result<> check_exists(const std::string& name) {
  if (std::error_code unknown; name != "-" && !std::filesystem::exists(name, unknown) && !unknown)
    return fail(no_such_input(name));
  return {};
}

Result<std::vector<std::filesystem::path>> expand_input(const InputFlags& flags, const std::string& name) {
  auto files = check_exists(name).and_then([&] { return input::expand(name); });
  if (!files || !files->empty()) return files;
  return check_empty_directory(name, flags.allow_empty).and_then([&] { return files; });
}

source::FileSettings file_settings(const InputFlags& flags, input::Options options) {
  return {.inputs = {flags.inputs.begin(), flags.inputs.end()},
          .options = std::move(options),
          .check_empty_directory = [allow_empty = flags.allow_empty](const std::filesystem::path& directory) {
            return check_empty_directory(directory, allow_empty);
          }};
}

Result<> prepare_for_agent(input::Loaded& loaded, const AgentConfig& agent) {
  warn_of_long_intervals(loaded);
  return fit_namespace(loaded, agent).and_then([&] { return require_node_checks(loaded, agent); });
}

Result<> require_default_owner(const input::Loaded& loaded, const input::Options& options) {
  if (options.wants_external()) return catalog_needs_owner(loaded.default_owner);
  if (loaded.variables != input::Loaded::Variables::from_outside) return {};
  return no_default_owner("a definition whose variables are set from outside the file has");
}

Result<Declared> read_declared(MustLoad must_load, const InputFlags& flags, const std::optional<Owner>& owner,
                               const AgentConfig* agent, Console& console) {
  auto options = flags.require_inputs_and(owner).and_then([&] { return flags.options(owner); });
  if (!options) return fail(options.error());
  if (agent != nullptr) {
    read_for_agent(*options, *agent,
                   [&](LogLevel /*level*/, const std::string& message) { console.warn(message); });
  }

  Declared declared{.owner = options->owner};
  Result<> has_owner;
  auto settings = file_settings(flags, *options);
  settings.prepare = [&](input::Loaded& loaded) -> Result<> {
    if (!owner) declared.owner = loaded.default_owner;
    declared.filtered.insert(declared.filtered.end(), loaded.filtered.begin(), loaded.filtered.end());
    if (agent == nullptr) {
      stamp_namespace(loaded);
      return {};
    }
    if (!owner) has_owner = require_default_owner(loaded, *options);
    auto prepared = prepare_for_agent(loaded, *agent);
    if (!prepared || options->guesses == fields::Guesses::warn) return prepared;
    return require_running_scripts(loaded, declared.owner, *agent);
  };
  source::Sources sources;
  sources.push_back(std::make_unique<source::FileSource>(std::move(settings)));
  if (flags.engine.is_given()) {
    auto containers = containers_once(flags, *options, agent, owner.has_value(), declared.owner);
    if (!containers) return fail(containers.error());
    sources.push_back(std::move(*containers));
  }
  static_cast<source::Snapshot&>(declared) =
      source::take_snapshot(std::move(sources), declared.owner, agent != nullptr);

  if (!has_owner) return fail(has_owner.error());
  for (const auto& warning : declared.warnings) console.warn(warning);
  add_errors(flags, declared);
  const bool is_enough = must_load == MustLoad::no_input ||
                         (declared.any_loaded && (must_load == MustLoad::one_input || declared.may_prune));
  if (is_enough || declared.errors.empty()) return declared;
  // The last error is the command's failure, which its caller prints.
  for (const auto& error : std::span{declared.errors}.first(declared.errors.size() - 1))
    console.error(error.message);
  return fail(declared.errors.back());
}

void note_filtered(const Declared& declared, Console& console) {
  for (const auto& group : declared.filtered) console.note(group.message);
}

}  // namespace consul_sync::cli
