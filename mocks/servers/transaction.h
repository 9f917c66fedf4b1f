#pragma once

#include "agent/acl.h"
#include "http/message.h"
#include "servers/locks.h"
#include "servers/store.h"

namespace consul_sync::mocks {

/// Serves `/v1/txn`. It has the verbs `set`, `cas`, `delete` and `delete-cas` for nodes,
/// services and checks, and `check-session` for keys.
Answer<http::Reply> run_transaction(const std::string& body, Profile profile, const Caller& caller,
                                    const Locks& locks, Store& store);

}  // namespace consul_sync::mocks
