#pragma once

#include <vector>

#include "consul_sync/agent.h"
#include "model/registration.h"
#include "plan/observed.h"

namespace consul_sync {

/// The distinct tokens that services bring with them.
std::vector<Secret> tokens_of(const Desired& desired);
void note_token(std::vector<Secret>& tokens, const Service& service);

/// Two requests. A token sees only its own part, and each service that it sees is given that token.
Result<Lists> read_lists(Agent& agent, const Secret& token);

/// The lists of the connection's token, and then of each further one.
Result<Observed> observe(Agent& agent, std::vector<Secret> tokens = {});

/// The node's name: from a check where there is one, which costs no request and needs no `agent:read`.
Result<NodeName> node_name(Agent& agent, const NodeName& known);

/// Whether a denial is of the token itself, so that no ACL rule would help.
bool is_unknown_token(const Error& error);

/// Adds the ACL rule that would help, to an error from the catalog that may come from the lack of it.
Error explain_hidden(Error error, const NodeName& node);

/// The node's part of the catalog. An error says which ACL rule would help.
Result<CatalogNode> read_catalog(Agent& agent, const NodeName& known);

}  // namespace consul_sync
