#include "config/input/batch.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "base/text.h"
#include "config/definition/read.h"
#include "config/input/containers.h"
#include "config/input/files.h"
#include "config/input/hold_back.h"
#include "config/input/job.h"
#include "config/input/job_names.h"
#include "config/input/linking.h"
#include "config/input/lint.h"
#include "config/input/target_fit.h"
#include "config/jobspec/messages.h"

namespace consul_sync::input {
namespace {

namespace fs = std::filesystem;

/// Returns the absolute path. No symlink is resolved, not even in the working directory, because a deploy may
/// point one at a new release, and the name must stay the same.
std::string stable_name(const fs::path& file) {
  if (file == "-") return "-";
  const std::unique_ptr<char, decltype(&std::free)> here{get_current_dir_name(), &std::free};
  return (fs::path{here ? here.get() : ""} / file).lexically_normal().string();
}

bool has_read_failure(const hcl::Diagnostics& diagnostics) {
  return std::ranges::any_of(diagnostics.all(), [](const hcl::Diagnostic& each) {
    return each.severity == hcl::Severity::error && fields::is_read_failure(each);
  });
}

/// Collects the files that one evaluation depends on.
struct ReadsSoFar {
  std::set<fs::path> files;
  bool unreadable;

  jobspec::FileObserver observer() {
    return {.on_file = [this](const std::string& path) { files.emplace(path); },
            .on_unreadable = [this] { unreadable = true; }};
  }
  [[nodiscard]] Reads all() const { return {{files.begin(), files.end()}, unreadable}; }
};

class Batch {
 public:
  Batch(const Options& options, Settings settings, Purpose purpose)
      : options_(options), settings_(std::move(settings)), purpose_(purpose) {}

  BatchResult run(std::span<const ParsedInput> inputs) && {
    const bool has_job = std::ranges::any_of(inputs, &ParsedInput::job);
    if (has_job || std::ranges::any_of(inputs, &ParsedInput::evaluated)) prepare_variables(inputs);
    if (has_job) prepare_node();
    BatchResult batch;
    batch.files.reserve(inputs.size());
    for (const auto& input : inputs) batch.files.push_back(load_within_memory(input));

    if (const auto unknown = names_.unknown_group(options_)) {
      for (auto& file : batch.files) {
        if (file.loaded.kind == Loaded::Kind::job && !file.diagnostics.has_errors())
          file.diagnostics.add(*unknown);
      }
    }
    // An option is known to be unused only if every job of the run could be read.
    if (!options_.reads_a_part && !inputs.empty() && inputs_understood_ == inputs.size())
      batch.unused_options = names_.unused_options(options_, settings_);
    return batch;
  }

 private:
  void prepare_variables(std::span<const ParsedInput> inputs) {
    auto& variables = settings_.variables;
    variables.allow_unset = purpose_ == Purpose::validate;
    variables.files = jobspec::read_variable_files(options_.var_files, streams_of(options_));
    if (variables.files.empty() && variables.values.empty()) return;
    for (const auto& input : inputs) {
      if (const auto* job = input.job()) variables.declared_elsewhere.merge(job->declared_variables());
      if (const auto* file = input.evaluated())
        variables.declared_elsewhere.merge(file->declared_variables());
    }
  }

  void prepare_node() {
    if (purpose_ == Purpose::validate) {
      node_ = jobspec::Node::with_defaults();
      // Validation treats `node.class` as unknown, because a job that uses it is meant for nodes that set
      // it.
      node_.facts.erase("node.class");
    } else {
      node_ = describe_node(options_, settings_, node_diagnostics_);
    }
  }

  /// Running out of memory on one file fails that file, and not the process with all the others.
  FileResult load_within_memory(const ParsedInput& input) {
    try {
      return load(input);
    } catch (const std::bad_alloc&) {
      FileResult result{.reads = {.unreadable = true}};
      result.diagnostics.add(out_of_memory(input.file));
      return result;
    }
  }

  FileResult load(const ParsedInput& input) {
    FileResult result;
    if (!input.parsed) {
      result.diagnostics.add(input.parsed.error());
      result.reads.unreadable = fields::is_read_failure(input.parsed.error());
    } else if (options_.wants_external() && !input.has_definitions()) {
      result.diagnostics.add(not_for_catalog(input, options_));
    } else if (input.job() != nullptr) {
      load_job(input, result);
    } else if (input.containers() != nullptr) {
      load_inspect_output(input, result);
    } else {
      load_definitions(input, result);
    }
    if (input.file == "-") result.loaded.default_owner = {};
    return result;
  }

  definition::Contents evaluate_definitions(const ParsedInput& input, const WorkloadId& id,
                                            definition::Ids ids, FileResult& result) {
    names_.add_evaluated_definition();
    auto reads = variable_reads();
    auto reading = input.evaluated()->read(settings_.variables, input.file.parent_path(), reads.observer(),
                                           id, ids, result.diagnostics);
    result.reads = reads.all();
    result.loaded.variables =
        reading.is_set_from_outside ? Loaded::Variables::from_outside : Loaded::Variables::from_defaults;
    return std::move(reading.contents);
  }

  void load_definitions(const ParsedInput& input, FileResult& result) {
    ++inputs_understood_;
    const auto name = "file:" + stable_name(input.file);
    const auto ids = options_.hash_ids ? definition::Ids::hashed : definition::Ids::as_consul;
    auto contents = input.evaluated() != nullptr
                        ? evaluate_definitions(input, name, ids, result)
                        : definition::read(input.definitions()->root, name, ids, result.diagnostics);
    if (purpose_ == Purpose::declare) check_fit(contents, options_, result.diagnostics);
    if (purpose_ == Purpose::declare)
      report_unfilled_references(contents, options_.guesses, result.diagnostics);
    for (auto& service : contents.workload.services) {
      if (service.address.empty() && service.socket_path.empty()) service.address = options_.address;
    }
    auto& loaded = result.loaded;
    loaded.kind = Loaded::Kind::definitions;
    loaded.default_owner = name;
    if (!contents.workload.services.empty()) loaded.name = contents.workload.services.front().name;
    loaded.workloads.push_back(std::move(contents.workload));
    loaded.top_level_checks = std::move(contents.top_level_checks);
    if (options_.guesses == fields::Guesses::refuse) {
      loaded.node_checks = std::move(contents.node_checks);
    } else {
      for (const auto& check : contents.node_checks) result.diagnostics.add(check.omission);
    }
    if (purpose_ == Purpose::validate) {
      result.ranges = std::move(contents.ranges);
    } else {
      attach_own_checks(loaded, result.diagnostics);
    }
  }

  void load_inspect_output(const ParsedInput& input, FileResult& result) {
    ++inputs_understood_;
    result.loaded = {.kind = Loaded::Kind::containers, .default_owner = "file:" + stable_name(input.file)};
    load_containers(*input.containers(), options_.container_settings(), purpose_, result);
  }

  void load_job(const ParsedInput& input, FileResult& result) {
    auto& diagnostics = result.diagnostics;
    const auto job = read_job(input, result);
    names_.add(job);
    if (!diagnostics.has_errors()) ++inputs_understood_;
    if (!job.id.empty()) report_second_copy(job, input.file, diagnostics);
    // The node's errors fail every job, but its warnings are given only once.
    for (const auto& each : node_diagnostics_.all()) {
      if (each.severity == hcl::Severity::error || !has_warned_of_node_) diagnostics.add(each);
    }
    if (!diagnostics.has_errors()) has_warned_of_node_ = true;
    if (!diagnostics.has_errors() || purpose_ == Purpose::validate)
      place_job(job, options_, settings_, node_, purpose_, result);
    if (options_.guesses == fields::Guesses::refuse && !result.loaded.filtered.empty())
      refuse_doubtful_node(diagnostics);
  }

  /// A misspelt fact of the node may be all that rules a group out, and its services would then be removed.
  void refuse_doubtful_node(hcl::Diagnostics& diagnostics) const {
    for (auto mistake : node_diagnostics_.all()) {
      mistake.severity = hcl::Severity::error;
      diagnostics.add(std::move(mistake));
    }
  }

  [[nodiscard]] ReadsSoFar variable_reads() const {
    return {{options_.var_files.begin(), options_.var_files.end()},
            std::ranges::any_of(settings_.variables.files, [](const jobspec::VariableFile& file) {
              return !file && fields::is_read_failure(file.error());
            })};
  }

  jobspec::JobSpec read_job(const ParsedInput& input, FileResult& result) const {
    auto reads = variable_reads();
    reads.files.insert(options_.node_configs.begin(), options_.node_configs.end());
    reads.unreadable |= has_read_failure(node_diagnostics_);
    // The interface of a host network may come up later, and no file changes when it does.
    for (const auto& [network, address] : node_.host_networks) reads.unreadable |= address.empty();
    auto job = input.job()->read(settings_.variables, input.file.parent_path(), reads.observer(),
                                 result.diagnostics);
    result.reads = reads.all();
    return job;
  }

  void report_second_copy(const jobspec::JobSpec& job, const fs::path& file, hcl::Diagnostics& diagnostics) {
    const bool validating = purpose_ == Purpose::validate;
    if (validating && (job.id.value + job.nomad_namespace).find("${") != std::string::npos) return;
    const auto scope = validating ? directory_of(file) : fs::path{};
    const auto [earlier, is_new] =
        file_of_job_.emplace(std::tuple{scope, job.nomad_namespace, job.id.value}, job.source->name());
    if (is_new) return;
    auto message = fmt::format("the job {} is also in {}", in_quotes(job.id.value), earlier->second);
    // A repository may hold several editions of a job, of which only one is run.
    diagnostics.add(
        validating ? hcl::warning(job.id.range, std::move(message), "they cannot be inputs of one command")
                   : hcl::error(job.id.range, std::move(message)));
  }

  const Options& options_;
  Settings settings_;
  Purpose purpose_;
  jobspec::Node node_;
  hcl::Diagnostics node_diagnostics_;
  bool has_warned_of_node_{};
  JobNames names_;
  std::size_t inputs_understood_{};
  /// The key is the scope in which jobs clash, the job's namespace, and its ID.
  std::map<std::tuple<fs::path, std::string, std::string>, std::string> file_of_job_;
};

/// The warnings go with the first failure if there is one, since a misspelt option is its likely cause.
void add_unused_options(const std::vector<hcl::Diagnostic>& warnings, std::vector<Result<Loaded>>& results) {
  const auto failed = std::ranges::find_if(results, [](const auto& result) { return !result; });
  for (const auto& warning : warnings) {
    if (failed != results.end()) {
      failed->error().message += '\n' + hcl::render(warning);
    } else {
      results.front()->warnings.push_back(hcl::render(warning));
    }
  }
}

}  // namespace

BatchResult load_batch(std::span<const ParsedInput> inputs, const Options& options, Settings settings,
                       Purpose purpose) {
  return Batch{options, std::move(settings), purpose}.run(inputs);
}

std::vector<Result<Loaded>> load_parsed(std::span<const ParsedInput> inputs, const Options& options,
                                        std::vector<Reads>* reads) {
  if (reads != nullptr) reads->assign(inputs.size(), {});
  auto settings = parse_settings(options);
  std::vector<Result<Loaded>> results;
  if (!settings) {
    results.assign(inputs.size(), fail(settings.error()));
    return results;
  }
  auto batch = load_batch(inputs, options, std::move(*settings), Purpose::declare);
  hold_back_dependent_files(inputs, batch.files);
  results.reserve(inputs.size());
  for (auto& file : batch.files) {
    const bool failed = file.diagnostics.has_errors();
    if (reads != nullptr)
      (*reads)[results.size()] = {std::move(file.reads.other_files), failed && file.reads.unreadable};
    if (failed) {
      results.emplace_back(jobspec::refuse(file.diagnostics));
    } else {
      file.loaded.warnings = jobspec::rendered_warnings(file.diagnostics);
      results.emplace_back(std::move(file.loaded));
    }
  }
  add_unused_options(batch.unused_options, results);
  return results;
}

}  // namespace consul_sync::input
