#pragma once

#include <string>
#include <vector>

#include "agent/words.h"
#include "consul_sync/types.h"

namespace consul_sync::mocks::conform {

enum class Verdict {
  pass,
  fail,
  skipped,       ///< The scenario does not apply to this registrar.
  inconclusive,  ///< The fault never struck, or the set-up never came about.
};

constexpr Words<4> words_of(Verdict /*tag*/) { return {"pass", "fail", "skipped", "inconclusive"}; }

/// How one scenario ended. Only a verdict of `fail` or `inconclusive` has a timeline and output.
struct Outcome {
  Verdict verdict{};
  std::string expected{};
  std::string found{};  ///< For `skipped`, the reason.
  std::vector<std::string> timeline{};
  std::vector<std::string> output{};  ///< The registrar's last lines.
  Duration took{};
};

}  // namespace consul_sync::mocks::conform
