#pragma once

#include <span>
#include <string_view>

#include "agent/words.h"

namespace consul_sync::mocks::conform {

class Trial;

enum class Promise { keep_healthy, remove_dead, spare_others, report_failure };

constexpr Words<4> words_of(Promise /*tag*/) {
  return {"Never drop a healthy service", "Never leave a dead one", "Never touch someone else's",
          "Never fail in silence"};
}

/// What a scenario cannot do without. It is skipped if one of the first three is lacking.
struct Needs {
  bool edits{};            ///< A registrar that follows the definition file.
  bool running{};          ///< A registrar that stays running.
  bool fake{};             ///< A fault that only the fake agent can make.
  bool current_profile{};  ///< A fake agent has this profile, whichever was chosen.
};

struct Scenario {
  std::string_view name;
  Promise promise;
  Needs needs;
  std::string_view situation;
  std::string_view advice;  ///< How a registrar comes to pass.
  void (*steps)(Trial&);
};

/// In the order of their promises.
std::span<const Scenario> all_scenarios();

}  // namespace consul_sync::mocks::conform
