#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "consul_sync/registrar.h"

namespace consul_sync::daemon {

struct InputHealth {
  bool whole{};                                 ///< Every input has loaded at least once.
  std::map<std::string, std::string> errors{};  ///< By path, for those that do not load now.
  bool operator==(const InputHealth&) const = default;
};

/// How things stand at one moment.
struct Report {
  Owner owner{};
  bool ready_needs_health{};
  bool draining{};
  bool watching{};
  InputHealth inputs{};
  std::map<Event::Kind, std::uint64_t> events{};
  std::optional<Error> agent_error{};
  std::vector<ServiceStatus> services{};

  [[nodiscard]] std::uint64_t count_of(Event::Kind kind) const {
    return events.contains(kind) ? events.at(kind) : 0;
  }
};

/// The first reason, if there is any.
std::optional<std::string> why_not_ready(const Report& report);

std::string status_json(const Report& report);

/// In Prometheus's text format.
std::string metrics_text(const Report& report);

std::string_view state_word(SyncState state);

}  // namespace consul_sync::daemon
