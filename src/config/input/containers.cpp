#include "config/input/containers.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "config/container/services.h"
#include "model/claims.h"

namespace consul_sync::input {
namespace {

using container::Container;

const Container* find_network_holder(const Container& member, const std::vector<Container>& all) {
  const auto wanted = member.network_holder();
  if (!wanted) return nullptr;
  const auto found = std::ranges::find_if(
      all, [&](const Container& each) { return each.id.starts_with(*wanted) || each.name == *wanted; });
  return found == all.end() ? nullptr : &*found;
}

/// Adds an error to each container that wants an ID which another one gets.
void refuse_clashes(std::map<std::string, container::ContainerServices>& by_position) {
  std::map<std::string, std::vector<Claim>> claims;
  for (const auto& [position, made] : by_position) claims[position] = claims_of({made.workload});
  for (const auto& [position, clash] : find_clashes({}, {claims.begin(), claims.end()}))
    by_position.at(position).diagnostics.add(hcl::error({}, position + ": " + clash.message));
}

void refuse_shared_names(std::map<std::string, container::ContainerServices>& by_position,
                         const container::Settings& settings) {
  for (auto& [position, made] : by_position) {
    if (!made.image_names) continue;
    const auto& own = *made.image_names;
    const auto other = std::ranges::find_if(by_position, [&](const auto& entry) {
      return entry.second.image_names && own.shared_with(*entry.second.image_names);
    });
    if (other != by_position.end()) {
      made.diagnostics.add(
          shared_name_error(made.workload.source, own, *other->second.image_names, settings));
    }
  }
}

}  // namespace

void load_containers(const InspectOutput& output, const container::Settings& settings, Purpose purpose,
                     FileResult& result) {
  const auto& root = output.document.root;
  std::vector<Container> containers;
  for (const auto& inspected : root.kind == hcl::Data::Kind::list ? root.items : std::span{&root, 1}) {
    if (auto read = result.diagnostics.take(container::read_container(inspected)))
      containers.push_back(std::move(*read));
  }
  std::map<std::string, container::ContainerServices> by_position;
  for (const auto& each : containers) {
    if (each.state != Container::State::running) continue;
    by_position[hcl::to_string(each.range)] =
        services_of(each, find_network_holder(each, containers), settings);
  }
  refuse_clashes(by_position);
  refuse_shared_names(by_position, settings);

  auto& loaded = result.loaded;
  hcl::Diagnostics own_errors;
  for (auto& [position, made] : by_position) {
    for (const auto& diagnostic : made.diagnostics.all()) {
      const bool is_own_error = diagnostic.severity == hcl::Severity::error && purpose == Purpose::declare;
      (is_own_error ? own_errors : result.diagnostics).add(diagnostic);
    }
    loaded.omissions.insert(loaded.omissions.end(), made.omissions.begin(), made.omissions.end());
    if (made.diagnostics.has_errors() || made.workload.services.empty()) continue;
    result.ranges.resize(result.ranges.size() + made.workload.services.size());
    loaded.workloads.push_back(std::move(made.workload));
  }
  loaded.container_errors = own_errors.render(hcl::Severity::error);
}

}  // namespace consul_sync::input
