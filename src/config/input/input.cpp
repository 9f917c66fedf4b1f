#include "config/input/input.h"

#include <functional>
#include <new>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/collections.h"
#include "config/input/batch.h"
#include "config/input/files.h"
#include "config/input/linking.h"
#include "config/jobspec/messages.h"

namespace consul_sync::input {
namespace {

Result<Loaded> load_one(const ParsedInput& input, const Options& options) {
  return std::move(load_parsed({&input, 1}, options).front());
}

std::optional<std::size_t> text_hash_of(const hcl::SourcePtr& source) {
  if (!source) return {};
  return std::hash<std::string_view>{}(source->text());
}

/// A pipe has no lasting name, and a container's workload already has the container's.
void name_source(Result<Loaded>& loaded, const std::filesystem::path& file) {
  if (std::error_code unknown; !loaded || file == "-" || !std::filesystem::is_regular_file(file, unknown))
    return;
  for (auto& workload : loaded->workloads) {
    if (workload.source.empty()) workload.source = source_name(file);
  }
}

}  // namespace

bool is_directory_input(const std::filesystem::path& input) {
  std::error_code ignored;
  return input != "-" && std::filesystem::is_directory(input, ignored);
}

Result<std::vector<std::filesystem::path>> expand(const std::filesystem::path& input,
                                                  std::vector<std::string>* warnings) {
  if (!is_directory_input(input)) return std::vector{input};
  auto listing = list_directory(input);
  if (!listing) return jobspec::refuse(listing.error());
  for (const auto& file : listing->special_files) {
    if (warnings != nullptr) warnings->push_back(hcl::render(skipped_special_file(file)));
  }
  return std::move(listing->files);
}

std::optional<std::size_t> read_text_hash(const std::filesystem::path& file) {
  try {
    return text_hash_of(fields::read_source(file, fields::Streams::refused).value_or(nullptr));
  } catch (const std::bad_alloc&) {
    return {};  // The caller then loads the file, which reports the lack of memory as that file's error.
  }
}

Result<Loaded> load(const std::filesystem::path& file, const Options& options) {
  auto loaded = load_one(read_input(file, streams_of(options)), options);
  name_source(loaded, file);
  return loaded;
}

Result<Loaded> load_text(std::string text, const std::filesystem::path& file, const Options& options) {
  return load_one(parse_input(file, std::move(text)), options);
}

std::vector<Result<Loaded>> load_all(const std::vector<std::filesystem::path>& files, const Options& options,
                                     std::vector<Reads>* reads) {
  auto inputs = transformed(files, [&](const auto& file) { return read_input(file, streams_of(options)); });
  auto results = load_parsed(inputs, options, reads);
  for (std::size_t index = 0; index < files.size(); ++index) name_source(results[index], files[index]);
  for (std::size_t index = 0; reads != nullptr && index < inputs.size(); ++index)
    (*reads)[index].text_hash = text_hash_of(inputs[index].source);
  return results;
}

std::vector<Result<Loaded>> load_linked(const std::vector<std::filesystem::path>& files,
                                        const Options& options) {
  auto results = load_all(files, options);
  link_in_place(results, options.owner);
  return results;
}

Result<> validate(const Options& options) {
  return parse_settings(options).map([](const Settings& /*settings*/) {});
}

Result<NodeReport> describe_node(const Options& options) {
  const auto settings = parse_settings(options);
  if (!settings) return fail(settings.error());
  hcl::Diagnostics diagnostics;
  const auto node = describe_node(options, *settings, diagnostics);
  if (diagnostics.has_errors()) return jobspec::refuse(diagnostics);
  NodeReport report{.warnings = jobspec::rendered_warnings(diagnostics)};
  for (const auto& [name, fact] : node.facts)
    report.facts.push_back({name, fact.value, fact.from, fact.origin});
  return report;
}

}  // namespace consul_sync::input
