#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "consul_sync/mocks/fake_agent.h"

namespace consul_sync::mocks::conform {

/// The registrar under test, and how it is judged.
struct Settings {
  std::string run{};      ///< A shell command that stays running. It may be empty.
  std::string declare{};  ///< A shell command that is run after each change. It may be empty.
  bool fixed{};           ///< The registrar has its own configuration, and ignores the declaration.
  Duration bound{std::chrono::seconds{30}};  ///< How long the registrar may take to react.
  Profile profile{};
  std::vector<std::string> upstreams{};  ///< Real agents, each for one scenario at a time.
  Secret upstream_token{};
  int jobs{16};

  /// How long a right state must last before it counts. A check's interval fits into it twice.
  [[nodiscard]] Duration settling_time() const {
    return std::max<Duration>(bound / 10, std::chrono::seconds{2});
  }
};

}  // namespace consul_sync::mocks::conform
