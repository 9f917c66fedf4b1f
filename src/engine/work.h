#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "engine/report_queue.h"
#include "engine/service_record.h"
#include "target/target.h"

// Work leaves the engine as data, and its result comes back as data. Neither refers to the engine's state, so
// any thread can perform work while the engine goes on.

namespace consul_sync {

namespace work {

/// Reads one token's part of a list.
struct List {
  Secret token;
};

struct Write {
  Action action;
  ServiceRecord::Revision revision{};
};

struct SetMaintenance {
  Service service;  ///< It holds only the name, the ID and the token.
  MaintenanceChange change;
};

struct Report {
  TtlReport report;
  Secret token;
};

using Request = std::variant<List, Write, SetMaintenance, Report>;

}  // namespace work

using WorkId = std::uint64_t;

struct Work {
  WorkId id{};
  work::Request request;
};

/// What successful work returns. Each kind of work fills in its own fields.
struct Reply {
  Listing listing{};
  Outcome outcome{};
};

using WorkResult = Result<Reply>;

/// Sends a batch's requests, its writes and reports together, and returns a result for each piece of work.
std::vector<WorkResult> perform(Target& target, std::span<const Work> batch);

}  // namespace consul_sync
