#include "target/agent/node.h"

#include <fmt/format.h>

#include "base/text.h"
#include "target/errors.h"

namespace consul_sync {

Result<NodeName> node_name(Agent& agent, const NodeName& known) {
  if (!known.empty()) return known;
  return agent.node_name().map_error([](Error error) {
    if (error.kind != Error::Kind::denied || is_unknown_token(error)) return error;
    error.message =
        "cannot find this node's name: give the token agent:read and node:read, "
        R"(with the rules agent "NODE" { policy = "read" } and node "NODE" { policy = "read" })";
    error.remedy = Remedy::acl_rule;
    return error;
  });
}

Error explain_hidden(Error error, const NodeName& node) {
  if (is_unknown_token(error)) return error;
  if (error.kind != Error::Kind::not_found && error.kind != Error::Kind::denied) return error;
  error.message = fmt::format(
      R"(the catalog does not show node {0}; if ACLs are on, the token needs node:read, with the rule )"
      R"(node {0} {{ policy = "read" }})",
      in_quotes(node.str()));
  error.remedy = Remedy::acl_rule;
  return error;
}

Result<CatalogNode> read_catalog(Agent& agent, const NodeName& known) {
  return node_name(agent, known).and_then([&](const NodeName& node) {
    return agent.catalog(node).map_error([&](const Error& error) { return explain_hidden(error, node); });
  });
}

}  // namespace consul_sync
