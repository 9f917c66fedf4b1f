#include "target/agent/observe.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync {
namespace {

Error unreadable(Error error) {
  if (error.kind == Error::Kind::unreachable || error.kind == Error::Kind::invalid) return error;
  error.message = "cannot list the agent's services: " + error.message;
  if (error.kind == Error::Kind::denied)
    error.message += "; check the token (CONSUL_HTTP_TOKEN or CONSUL_HTTP_TOKEN_FILE)";
  if (error.kind == Error::Kind::not_found || error.kind == Error::Kind::garbled ||
      error.kind == Error::Kind::no_answer || error.kind == Error::Kind::redirected) {
    error.message += "; check that the address (CONSUL_HTTP_ADDR) is the agent's HTTP port, usually 8500";
  }
  return error;
}

Result<Lists> read_both(Agent& agent, const Secret& token) {
  auto services = agent.services(token);
  if (!services) return fail(services.error());
  auto checks = agent.checks(token);
  if (!checks) return fail(checks.error());
  for (auto& service : *services) service.token = token;
  return Lists{std::move(*services), std::move(*checks)};
}

}  // namespace

void note_token(std::vector<Secret>& tokens, const Service& service) {
  if (!service.token.empty() && std::ranges::find(tokens, service.token) == tokens.end())
    tokens.push_back(service.token);
}

std::vector<Secret> tokens_of(const Desired& desired) {
  std::vector<Secret> tokens;
  for (const auto& [id, registration] : desired) note_token(tokens, registration.service);
  return tokens;
}

Result<Lists> read_lists(Agent& agent, const Secret& token) {
  auto lists = read_both(agent, token);
  // A service whose own token is no good fails alone, when it is written.
  if (!lists && !token.empty() && lists.error().kind == Error::Kind::denied) return Lists{};
  return std::move(lists).map_error(unreadable);
}

Result<Observed> observe(Agent& agent, std::vector<Secret> tokens) {
  tokens.emplace(tokens.begin());
  Observed observed;
  for (const auto& token : tokens) {
    auto lists = read_lists(agent, token);
    if (!lists) return fail(lists.error());
    observed.add(std::move(*lists));
  }
  return observed;
}

Result<NodeName> node_name(Agent& agent, const NodeName& known) {
  if (!known.empty()) return known;
  return agent.node_name().map_error([](Error error) {
    if (error.kind != Error::Kind::denied || is_unknown_token(error)) return error;
    error.message =
        "cannot learn the node's name, since there is no check to tell it; the token needs agent:read and "
        R"(node:read, with the rules agent "NODE" { policy = "read" } and node "NODE" { policy = "read" })";
    return error;
  });
}

bool is_unknown_token(const Error& error) {
  return error.kind == Error::Kind::denied && error.message.find("ACL not found") != std::string::npos;
}

Error explain_hidden(Error error, const NodeName& node) {
  if (is_unknown_token(error)) return error;
  if (error.kind != Error::Kind::not_found && error.kind != Error::Kind::denied) return error;
  error.message = fmt::format(
      R"(the catalog does not show node {0}; if ACLs are on, the token needs node:read, with the rule )"
      R"(node {0} {{ policy = "read" }})",
      in_quotes(node.str()));
  return error;
}

Result<CatalogNode> read_catalog(Agent& agent, const NodeName& known) {
  return node_name(agent, known).and_then([&](const NodeName& node) {
    return agent.catalog(node).map_error([&](const Error& error) { return explain_hidden(error, node); });
  });
}

}  // namespace consul_sync
