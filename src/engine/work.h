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

/// Sends the work's requests and waits for the replies.
WorkResult perform(Target& target, const Work& work);

/// The same for a batch, whose writes and reports are sent together. There is one result for each piece.
std::vector<WorkResult> perform(Target& target, std::span<const Work> batch);

}  // namespace consul_sync
