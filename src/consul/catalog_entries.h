#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <variant>
#include <vector>

#include "consul_sync/workload.h"

// What the catalog stores, and the operations of a transaction. Every ID here is plain, and not qualified.

namespace consul_sync::consul {

/// An entry's `ModifyIndex`. An operation fails unless the entry still has it. Zero means that there is no
/// entry.
using Index = std::uint64_t;

struct NodeEntry {
  ExternalNode node;
  std::string id{};  ///< A write that left it out would erase it, and another one would rename a node.
  Index index{};
};

struct ServiceEntry {
  NodeName node;  ///< Consul leaves this out of a transaction's results.
  Service service;
  Index index{};
};

struct CheckEntry {
  CheckState state;
  std::string service_name{};  ///< ACLs are applied to this.
  std::string definition{};    ///< What the check probes, as JSON. Consul only stores it.
  Index index{};
};

/// A reader can free these item by item, so that a long list is not held twice.
struct Entries {
  std::deque<NodeEntry> nodes;
  std::deque<ServiceEntry> services;
  std::deque<CheckEntry> checks;
};

struct Operation {
  enum class Verb { write, remove };

  Verb verb{};
  std::variant<NodeEntry, ServiceEntry, CheckEntry> entry;
};

/// A transaction with a fence fails unless this session holds the lock on this key.
struct Fence {
  std::string key;
  std::string session;
  bool operator==(const Fence&) const = default;
};

/// If there is a refusal, nothing was written.
struct TransactionReply {
  struct Refusal {
    std::size_t operation{};
    std::string reason;
  };

  std::vector<Refusal> refusals;
  Entries written;
};

struct LockEntry {
  std::string session;  ///< It is empty while no one holds the lock.
  std::string value;
};

}  // namespace consul_sync::consul
