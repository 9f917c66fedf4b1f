#include "source/docker/registered.h"

#include <algorithm>
#include <string>

#include "config/container/endpoints.h"
#include "config/container/keys.h"
#include "model/ids.h"
#include "model/marks.h"

namespace consul_sync::docker {

bool is_registered(const Workload& workload, const Owner& owner, const Observed& agent) {
  return std::ranges::all_of(workload.services, [&](const Service& service) {
    const auto id = service.id.empty() ? hashed_id(owner, workload.id, service) : service.id;
    const auto* held = agent.find(id);
    if (held == nullptr || marks::owner_of(*held) != owner || held->port != service.port) return false;
    return std::ranges::all_of(agent.checks_of(id), [&](const CheckState& check) {
      return !marks::is_marked(check) || check.id == lease_check_id(id) ||
             std::ranges::count(service.checks, check.name, &Check::name) > 0;
    });
  });
}

Workload registered_workload_of(const container::Container& container, const container::Settings& settings,
                                const Owner& owner, const Observed& agent) {
  auto workload = container::empty_workload_of(container.name);
  auto ports = container.exposed;
  if (const auto chosen = container::EndpointFinder{container, container, settings}.chosen_port();
      chosen && *chosen)
    ports.insert(**chosen);
  const auto keys = container::read_keys(container, settings);
  const auto is_chosen_id = [&](const ServiceId& id) {
    return std::ranges::any_of(
        keys, [&](const container::Key& key) { return key.name == "id" && key.text() == id.str(); });
  };
  for (const auto& [id, held] : agent.services()) {
    // Release 0.2.0 stored no source.
    const auto source = marks::value_of(held, marks::input_key);
    if (marks::owner_of(held) != owner || (!source.empty() && source != workload.source)) continue;
    const auto port = std::ranges::find_if(ports, [&](container::Port each) {
      return container::hashed_id_of(owner, container.name, each, held.name) == id;
    });
    if (port == ports.end() && !is_chosen_id(id)) continue;

    Service service{
        .name = held.name, .port = held.port, .tags = held.tags, .address = held.address, .meta = held.meta};
    std::erase_if(service.meta, [](const auto& pair) { return marks::is_mark(pair.first); });
    if (port != ports.end()) {
      service.port_label = port->str();
    } else {
      service.id = id;
    }
    workload.services.push_back(std::move(service));
  }
  return workload;
}

std::vector<Owner> owners_of_engine(const Owner& owner, const std::string& address, const Observed& agent) {
  const auto engine = owner.str().substr(owner.str().rfind('/'));
  std::vector<Owner> owners;
  for (const auto& [id, service] : agent.services()) {
    const auto holder = marks::owner_of(service).value_or(Owner{});
    const bool is_of_engine = holder.str().starts_with("docker:") && holder.str().ends_with(engine) &&
                              (holder == owner || address.empty() || service.address == address);
    if (is_of_engine && std::ranges::count(owners, holder) == 0)
      owners.insert(holder == owner ? owners.begin() : owners.end(), holder);
  }
  return owners;
}

}  // namespace consul_sync::docker
