// The public functions for definition files. They are in this folder because they share the loader.

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "config/input/batch.h"
#include "config/input/linking.h"
#include "consul_sync/definition.h"

namespace consul_sync::definition {
namespace {

Result<Definitions> load_definitions(std::vector<input::ParsedInput> inputs, const Variables& variables,
                                     Definitions all) {
  for (auto& each : inputs) {
    if (!each.parsed || each.has_definitions()) continue;
    const std::string kind = each.job() != nullptr ? "a Nomad job" : "the output of `docker inspect`";
    each.parsed = tl::unexpected{hcl::error(fields::start_of(*each.source),
                                            "this file is " + kind + ", not Consul service definitions")};
  }
  input::Options options{.var_files = variables.files};
  for (const auto& [name, value] : variables.values)
    options.vars.push_back(fmt::format("{}={}", name, value));
  auto results = input::load_parsed(inputs, options);
  input::link_in_place(results, {});
  std::string errors;
  for (auto& result : results) {
    if (!result) {
      errors += (errors.empty() ? "" : "\n") + result.error().message;
      continue;
    }
    std::ranges::move(result->workloads, std::back_inserter(all.workloads));
    std::ranges::move(result->warnings, std::back_inserter(all.warnings));
  }
  if (!errors.empty()) return fail(Error::Kind::invalid, std::move(errors));
  return all;
}

}  // namespace

Result<Definitions> load(const std::filesystem::path& path, const Variables& variables) {
  Definitions all;
  const auto files = input::expand(path, &all.warnings);
  if (!files) return fail(files.error());
  if (files->empty()) {
    return fail(Error::Kind::invalid, "error: the directory " + in_quotes(path.string()) +
                                          " has no *.hcl, *.nomad, *.job or *.json file");
  }
  auto inputs =
      transformed(*files, [](const auto& file) { return input::read_input(file, fields::Streams::allowed); });
  return load_definitions(std::move(inputs), variables, std::move(all));
}

Result<Definitions> parse(std::string text, const std::filesystem::path& name, const Variables& variables) {
  return load_definitions({input::parse_input(name, std::move(text))}, variables, {});
}

}  // namespace consul_sync::definition
