#pragma once

#include <string>
#include <utility>

#include "config/hcl/source.h"

namespace consul_sync::hcl {

/// Unwinds the recursion of a parser or the evaluator. The library's entry points turn it into a
/// `Diagnostic`.
struct Failure {
  enum class Kind {
    ordinary,  ///< `try` and `can` recover from it.
    firm,      ///< They do not: their fallback would be a wrong answer, given in silence.
    limit,     ///< Nothing recovers from it, and nothing more is evaluated.
  };

  /// If nowhere, the evaluator puts in the place it had reached.
  Range range{};
  std::string message{};
  std::string hint{};
  Kind kind{Kind::ordinary};
};

[[noreturn]] inline void raise(Range range, std::string message, std::string hint = {}) {
  throw Failure{range, std::move(message), std::move(hint)};
}

}  // namespace consul_sync::hcl
