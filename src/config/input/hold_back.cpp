#include "config/input/hold_back.h"

#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/collections.h"
#include "base/text.h"
#include "config/input/linking.h"
#include "model/ids.h"

namespace consul_sync::input {
namespace {

/// The service IDs that are written in the files that have errors, each with the name of one such file.
struct Mentions {
  std::map<ServiceId, std::string> checked;   ///< As the `service_id` of a check.
  std::map<ServiceId, std::string> declared;  ///< As an `id` or a `name`.

  void add(const hcl::Source& source) {
    static const RE2 assignment{R"re((?i)\b(service_?id|id|name)"?\s*[=:]\s*"([^"\n]*)")re"};
    re2::StringPiece rest{source.text().data(), source.text().size()};
    for (std::string key, id; RE2::FindAndConsume(&rest, assignment, &key, &id);)
      (lowercase(key).starts_with("service") ? checked : declared).emplace(id, source.name());
  }
};

/// Says why a good file must be held back, or returns "".
std::string reason_to_hold_back(const Loaded& loaded, const Mentions& mentions) {
  for (const auto& workload : loaded.workloads) {
    for (const auto& service : workload.services) {
      const auto id = written_id(service);
      for (const auto& each : {id, sidecar_id(id)}) {
        if (const auto* file = id.empty() ? nullptr : find_in(mentions.checked, each))
          return fmt::format("{} has errors, and holds a check for {}", *file, in_quotes(each.str()));
      }
    }
  }
  for (const auto& id : outside_references(loaded)) {
    if (const auto* file = find_in(mentions.declared, parent_of_sidecar(id).value_or(id))) {
      return fmt::format("{} has errors, and declares {}, which this file refers to", *file,
                         in_quotes(id.str()));
    }
  }
  return {};
}

}  // namespace

void hold_back_dependent_files(std::span<const ParsedInput> inputs, std::span<FileResult> results) {
  const auto is_good = [&](std::size_t index) { return !results[index].diagnostics.has_errors(); };
  std::vector<std::size_t> good;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (is_good(index) && inputs[index].has_definitions()) good.push_back(index);
  }
  if (good.empty() || good.size() == inputs.size()) return;

  Mentions mentions;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const auto& input = inputs[index];
    if (!is_good(index) && input.source && input.job() == nullptr && input.containers() == nullptr)
      mentions.add(*input.source);
  }
  for (const auto index : good) {
    const auto reason = reason_to_hold_back(results[index].loaded, mentions);
    if (reason.empty()) continue;
    results[index].diagnostics.add(
        hcl::error({}, fmt::format("{} is not used, because {}", inputs[index].source->name(), reason)));
  }
}

}  // namespace consul_sync::input
