#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "consul_sync/result.h"
#include "model/omission.h"
#include "plan/observed.h"

namespace consul_sync::status {

/// One reason why a service gets no traffic.
struct Cause {
  enum class Kind {
    filtered,
    not_registered,
    conflict,
    evicting,
    maintenance,
    node_maintenance,
    lease_lapsed,
    check_failing,
    node_check_failing,
    not_in_catalog,
    catalog_behind,
    catalog_unreadable,
    bad_input,
    no_port,
    container_unhealthy,
    container_restarting,
    stopped,
    unprobed,
  };

  Kind kind{};
  std::string message{};  ///< What is wrong, safe to print. The program adds which command would help.
  std::string output{};   ///< A failing check's output, as the agent has it and not yet safe to print.
  Remedy remedy{};
  Owner other_owner{};  ///< For `not_registered`: another owner that has a service of this name, if any.
};

/// The kind's name in JSON output.
std::string_view to_word(Cause::Kind kind);

Cause cause_of(const Omission& omission);

/// Whether the cause concerns every service on the node.
inline bool is_of_node(const Cause& cause) {
  return cause.kind == Cause::Kind::node_maintenance || cause.kind == Cause::Kind::node_check_failing;
}

/// Returns every reason why a service that the agent holds gets no traffic. `catalog` is the node's part of
/// the catalog, or the error from reading it.
std::vector<Cause> causes_for(const Service& registered, const Observed& agent,
                              const Result<Observed>& catalog);

/// Returns the checks of the service and its node that are in warning. DNS still returns such a service.
std::vector<Cause> warnings_for(const Service& registered, const Observed& agent);

/// The worst health among the service's checks and its node's checks.
Health health_of(const Service& registered, const Observed& agent);

}  // namespace consul_sync::status
