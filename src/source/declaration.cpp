#include "source/declaration.h"

#include <utility>

#include "config/input/input.h"
#include "model/secrets.h"

namespace consul_sync::source {

Declaration declaration_of(input::Loaded loaded) {
  for (const auto& workload : loaded.workloads) {
    for (const auto& service : workload.services) add_secrets_of(service);
  }
  Declaration declaration{.workloads = std::move(loaded.workloads),
                          .environment = std::move(loaded.child_environment),
                          .shutdown_delay = loaded.shutdown_delay,
                          .warnings = std::move(loaded.warnings),
                          .omissions = std::move(loaded.omissions),
                          .is_third_party = loaded.kind == input::Loaded::Kind::containers};
  for (auto& group : loaded.filtered) declaration.notes.push_back(std::move(group.message));
  return declaration;
}

}  // namespace consul_sync::source
