#include "config/input/input.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "base/text.h"
#include "config/definition/definition.h"
#include "config/fields/file.h"
#include "config/input/flag_targets.h"
#include "config/input/flags.h"
#include "config/input/job.h"
#include "config/input/parse.h"
#include "config/jobspec/messages.h"

namespace consul_sync::input {
namespace {

namespace fs = std::filesystem;
using jobspec::refuse;

/// Absolute, with no symlink resolved, not even in the working directory: a deploy may repoint one.
std::string stable_name(const fs::path& file) {
  if (file == "-") return "-";
  const std::unique_ptr<char, decltype(&std::free)> here{get_current_dir_name(), &std::free};
  return (fs::path{here ? here.get() : ""} / file).lexically_normal().string();
}

/// The files of one run, which share their flags and their node.
class Batch {
 public:
  explicit Batch(const Options& options) : options_(options), flags_(parse_flags(options)) {}

  void add(const fs::path& file, const hcl::Outcome<hcl::SourcePtr>& source) {
    auto& entry = entries_.emplace_back(Entry{file, source.and_then(parse)});
    const auto* job = entry.parsed ? std::get_if<jobspec::JobFile>(&*entry.parsed) : nullptr;
    if (job != nullptr && flags_) flags_->variables.declared_elsewhere.merge(job->declared_variables());
  }

  std::vector<Result<Loaded>> load() {
    std::vector<Result<Loaded>> results;
    results.reserve(entries_.size());
    for (auto& entry : entries_) results.push_back(load(entry));
    if (const auto unknown = targets_.unknown_group(options_.group)) {
      for (auto& result : results) {
        if (result && result->kind == Loaded::Kind::job) result = refuse(*unknown);
      }
    }
    const bool knows_all_inputs =
        !options_.reads_a_part && !entries_.empty() && std::ranges::all_of(entries_, &Entry::is_known);
    if (knows_all_inputs) report_idle_flags(results);
    return results;
  }

  [[nodiscard]] std::vector<std::vector<fs::path>> other_files() const {
    std::vector<std::vector<fs::path>> lists;
    lists.reserve(entries_.size());
    for (const auto& entry : entries_) lists.emplace_back(entry.others.begin(), entry.others.end());
    return lists;
  }

 private:
  struct Entry {
    fs::path file;
    hcl::Outcome<ParsedFile> parsed;
    std::set<fs::path> others{};
    bool is_known{};  ///< Whether all that a flag could name in it has been seen.
  };

  /// They go with the first failure, since a misspelt flag is its likely cause.
  void report_idle_flags(std::vector<Result<Loaded>>& results) const {
    const auto failed = std::ranges::find_if(results, [](const auto& result) { return !result; });
    for (const auto& warning : targets_.idle_flags(options_, *flags_)) {
      if (failed != results.end()) {
        failed->error().message += '\n' + hcl::render(warning);
      } else {
        results.front()->warnings.push_back(hcl::render(warning));
      }
    }
  }

  Result<Loaded> load(Entry& entry) {
    if (!flags_) return fail(flags_.error());
    if (!entry.parsed) return refuse(entry.parsed.error());
    hcl::Diagnostics diagnostics;
    const auto* job = std::get_if<jobspec::JobFile>(&*entry.parsed);
    auto loaded = job != nullptr ? load_job(*job, entry, diagnostics) : load_definitions(entry, diagnostics);
    if (diagnostics.has_errors()) return refuse(diagnostics);
    if (entry.file == "-") loaded.default_owner = {};
    loaded.warnings = jobspec::warnings_of(diagnostics);
    return loaded;
  }

  Loaded load_definitions(Entry& entry, hcl::Diagnostics& diagnostics) const {
    entry.is_known = true;
    const auto name = "file:" + stable_name(entry.file);
    const auto ids = options_.hash_ids ? definition::Ids::hashed : definition::Ids::as_consul;
    Loaded loaded{.kind = Loaded::Kind::definitions, .default_owner = name};
    auto workload = definition::read(std::get<hcl::DataDocument>(*entry.parsed).root, name, ids, diagnostics);
    for (auto& service : workload.services) {
      if (service.address.empty() && service.socket_path.empty()) service.address = options_.address;
    }
    if (!workload.services.empty()) loaded.name = workload.services.front().name;
    loaded.workloads.push_back(std::move(workload));
    return loaded;
  }

  Loaded load_job(const jobspec::JobFile& file, Entry& entry, hcl::Diagnostics& diagnostics) {
    entry.others.insert(options_.var_files.begin(), options_.var_files.end());
    entry.others.insert(options_.node_configs.begin(), options_.node_configs.end());
    const auto on_file = [&](const std::string& path) { entry.others.emplace(path); };
    const auto job = file.read(flags_->variables, entry.file.parent_path(), on_file, diagnostics);
    targets_.add(job);
    if (diagnostics.has_errors()) return {};
    entry.is_known = true;

    const auto [earlier, is_new] =
        jobs_.emplace(std::pair{job.nomad_namespace, job.id.value}, job.source->name());
    if (!is_new) {
      diagnostics.add(hcl::error(
          job.id.range, fmt::format("the job {} is also in {}", in_quotes(job.id.value), earlier->second)));
    }
    const auto& described = node(diagnostics);
    return diagnostics.has_errors() ? Loaded{} : place_job(job, options_, *flags_, described, diagnostics);
  }

  /// Its errors are told for each job, and its warnings for the first.
  const jobspec::Node& node(hcl::Diagnostics& diagnostics) {
    const bool first = !node_;
    if (first) node_ = describe_node(options_, *flags_, node_diagnostics_);
    for (const auto& each : node_diagnostics_.all()) {
      if (first || each.severity == hcl::Severity::error) diagnostics.add(each);
    }
    return *node_;
  }

  const Options& options_;
  Result<Flags> flags_;
  std::vector<Entry> entries_;
  std::optional<jobspec::Node> node_;
  hcl::Diagnostics node_diagnostics_;
  FlagTargets targets_;
  std::map<std::pair<std::string, std::string>, std::string> jobs_;  ///< The file of each namespace and ID.
};

Result<Loaded> load_one(const fs::path& file, const hcl::Outcome<hcl::SourcePtr>& source,
                        const Options& options) {
  Batch batch{options};
  batch.add(file, source);
  return std::move(batch.load().front());
}

}  // namespace

Result<std::vector<fs::path>> expand(const fs::path& input) {
  std::error_code error;
  if (input == "-" || !fs::is_directory(input, error)) return std::vector{input};
  std::vector<fs::path> files;
  for (fs::directory_iterator each{input, error}, end; !error && each != end; each.increment(error)) {
    const auto& path = each->path();
    const auto extension = lowercase(path.extension().string());
    if (path.filename().string().starts_with('.')) continue;
    if (extension != ".hcl" && extension != ".nomad" && extension != ".json") continue;
    // A link that leads nowhere counts, so that it is an error and not a file whose services should go.
    if (std::error_code unknown; !each->is_directory(unknown)) files.push_back(path);
  }
  if (error) {
    return refuse(
        hcl::error({}, fmt::format("cannot list {}: {}", printable(input.string()), error.message())));
  }
  std::ranges::sort(files);
  return files;
}

Result<Loaded> load(const fs::path& file, const Options& options) {
  return load_one(file, fields::read_source(file), options);
}

Result<Loaded> load_text(std::string text, const fs::path& file, const Options& options) {
  return load_one(file, fields::make_source(file, std::move(text)), options);
}

std::vector<Result<Loaded>> load_all(const std::vector<fs::path>& files, const Options& options,
                                     std::vector<std::vector<fs::path>>* other_files) {
  Batch batch{options};
  for (const auto& file : files) batch.add(file, fields::read_source(file));
  auto results = batch.load();
  if (other_files != nullptr) *other_files = batch.other_files();
  return results;
}

Result<> validate(const Options& options) {
  return parse_flags(options).map([](const Flags& /*flags*/) {});
}

Result<NodeReport> describe_node(const Options& options) {
  const auto flags = parse_flags(options);
  if (!flags) return fail(flags.error());
  hcl::Diagnostics diagnostics;
  const auto node = describe_node(options, *flags, diagnostics);
  if (diagnostics.has_errors()) return refuse(diagnostics);
  NodeReport report{.warnings = jobspec::warnings_of(diagnostics)};
  for (const auto& [name, fact] : node.facts)
    report.facts.push_back({name, fact.value, fact.from, fact.origin});
  return report;
}

}  // namespace consul_sync::input
