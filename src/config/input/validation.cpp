#include "config/input/validation.h"

#include <algorithm>
#include <set>
#include <system_error>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "config/input/batch.h"
#include "config/input/clashes.h"
#include "config/input/files.h"
#include "config/input/linking.h"
#include "config/input/lint.h"
#include "config/input/templates.h"
#include "config/input/unrelated.h"
#include "model/body.h"
#include "model/ids.h"

namespace consul_sync::input {
namespace {

namespace fs = std::filesystem;

class PathValidator {
 public:
  explicit PathValidator(const Options& options) : options_(options) {}

  Validation run(const std::vector<fs::path>& paths, Settings settings) && {
    find_inputs(paths);
    auto batch = load_batch(inputs_, options_, std::move(settings), Purpose::validate);
    results_ = std::move(batch.files);
    for (std::size_t index = 0; index < inputs_.size(); ++index) inspect(index);
    check_links();
    for (std::size_t index = 0; index < inputs_.size(); ++index) collect(index);
    for (auto& warning : batch.unused_options) report(std::move(warning), {});

    if (inputs_.empty()) {
      report(hcl::error({}, "no Nomad job or Consul service definition was found",
                        "in a directory, only the visible *.hcl, *.nomad, *.job and *.json files are read"),
             {});
    }
    return std::move(validation_);
  }

 private:
  /// A file that is named outright is never skipped, even if it is also in one of the directories.
  void find_inputs(const std::vector<fs::path>& paths) {
    for (const auto& path : paths) {
      if (!is_directory_input(path)) named_files_.insert(directory_of(path) / path.filename());
    }
    for (const auto& path : paths) {
      if (is_directory_input(path)) {
        descend(path);
      } else {
        add_file(path, directory_of(path));
      }
    }
  }

  void descend(const fs::path& directory) {
    const auto resolved = directory_of(directory / "file");
    if (!seen_.insert(resolved).second) return;
    const auto listing = list_directory(directory);
    if (!listing) return report(listing.error(), directory);
    for (const auto& file : listing->files) add_file(file, resolved);
    for (const auto& file : listing->special_files) report(skipped_special_file(file), file);
    for (const auto& inner : listing->directories) descend(inner);
  }

  void add_file(const fs::path& file, const fs::path& directory) {
    const auto identity = directory / file.filename();
    if (!seen_.insert(identity).second) return;
    const bool is_named = named_files_.contains(identity);
    auto input = read_input(file, is_named ? fields::Streams::allowed : fields::Streams::refused);
    if (!is_named && is_unrelated(input)) {
      ++validation_.files_skipped;
      return;
    }
    if (input.source) ++validation_.files_checked;
    inputs_.push_back(std::move(input));
    directories_.push_back(directory);
  }

  /// Looks for what loading does not report.
  void inspect(std::size_t index) {
    auto& [loaded, diagnostics, reads, all_ranges] = results_[index];
    const auto* definitions = inputs_[index].definitions();
    if (definitions != nullptr) lint_references(definitions->root, diagnostics);
    const Clashes::Origin origin{
        directories_[index], definitions != nullptr && definition::is_agent_configuration(definitions->root)};
    auto next_ranges = all_ranges.begin();
    for (const auto& workload : loaded.workloads) {
      validation_.services += workload.services.size();
      for (const auto& service : workload.services) {
        const auto& ranges = *next_ranges++;
        if (!ranges) continue;
        lint_service(service, *ranges, diagnostics);
        clashes_.add(service, *ranges, origin, diagnostics);
        if (const auto body = register_body(service); !body) {
          diagnostics.add(hcl::error(
              ranges->whole, fmt::format("service {}: {}", in_quotes(service.name), body.error().message)));
        }
      }
    }
    for (const auto& each : loaded.top_level_checks) {
      lint_check(each.check, each.ranges, diagnostics);
      clashes_.add(each.check, each.ranges, origin, diagnostics);
    }
  }

  /// A check's service is looked for in all the files, since a run may have several directories as inputs.
  void check_links() {
    std::vector<const Loaded*> all;
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      // A check is skipped if a neighbouring file was not read in full, because its service may be in that
      // file. A hashed ID depends on the owner, which is not known here.
      const bool may_be_unread = has_unread_neighbour(index);
      std::erase_if(results_[index].loaded.top_level_checks,
                    [&](const auto& check) { return may_be_unread || is_hashed(check.service); });
      all.push_back(&results_[index].loaded);
    }
    for (const auto& [index, errors] : link_errors(all, {})) {
      // Services in different directories may share an ID, so a reference with two targets is not an error.
      for (const auto& error : errors.all()) {
        if (error.range.source != nullptr) results_[index].diagnostics.add(error);
      }
    }
  }

  [[nodiscard]] bool has_unread_neighbour(std::size_t index) const {
    if (results_[index].loaded.top_level_checks.empty()) return false;
    for (std::size_t other = 0; other < inputs_.size(); ++other) {
      const bool is_unread = !inputs_[other].parsed || (inputs_[other].evaluated() != nullptr &&
                                                        results_[other].diagnostics.errors_added() > 0);
      if (is_unread && directories_[other] == directories_[index]) return true;
    }
    return false;
  }

  void collect(std::size_t index) {
    const auto& diagnostics = results_[index].diagnostics;
    auto found = diagnostics.all();
    const auto errors_kept = std::ranges::count(found, hcl::Severity::error, &hcl::Diagnostic::severity);
    validation_.errors += diagnostics.count(hcl::Severity::error) - errors_kept;
    validation_.warnings += diagnostics.count(hcl::Severity::warning) - (found.size() - errors_kept);
    std::ranges::sort(found, {},
                      [](const hcl::Diagnostic& each) { return std::tie(each.range.begin, each.message); });
    const auto& input = inputs_[index];
    const bool is_named = named_files_.contains(directories_[index] / input.file.filename());
    for (auto& each : found) {
      if (each.severity == hcl::Severity::error && !is_named && is_caused_by_placeholder(each, input)) {
        each.severity = hcl::Severity::warning;
        each.hint = "this seems to be a template; validate the file that is made from it";
      }
      report(std::move(each), input.file);
    }
  }

  /// A mistake in a variable file is found once for each job, and reported only the first time.
  void report(hcl::Diagnostic diagnostic, const fs::path& file) {
    const auto* source = diagnostic.range.source;
    if (!reported_.emplace(source, diagnostic.range.begin, diagnostic.message).second) return;
    ++(diagnostic.severity == hcl::Severity::error ? validation_.errors : validation_.warnings);
    validation_.findings.push_back(
        {std::move(diagnostic), source != nullptr ? source->name() : printable(file.string())});
  }

  const Options& options_;
  std::set<fs::path> named_files_;
  std::set<fs::path> seen_;
  // These three have one entry for each input.
  std::vector<ParsedInput> inputs_;
  std::vector<fs::path> directories_;
  std::vector<FileResult> results_;

  Clashes clashes_;
  std::set<std::tuple<const hcl::Source*, std::size_t, std::string>> reported_;
  Validation validation_;
};

}  // namespace

Result<Validation> validate_paths(const std::vector<fs::path>& paths, const Options& options) {
  return parse_settings(options).map(
      [&](Settings settings) { return PathValidator{options}.run(paths, std::move(settings)); });
}

}  // namespace consul_sync::input
