#pragma once

#include <string>
#include <utility>

#include "config/hcl/source.h"

namespace consul_sync::hcl {

/// The exception with which the parsers and the evaluator report an error. It never leaves this library: the
/// entry points turn it into a `Diagnostic`.
struct Failure {
  enum class Kind {
    catchable,    ///< `try` and `can` catch it.
    uncatchable,  ///< `try` and `can` do not catch it, because their fallback would be a wrong result.
    limit,        ///< A limit was exceeded. Nothing catches it, and nothing more is evaluated.
  };

  /// If this has no source, the evaluator reports the expression that it was evaluating.
  Range range{};
  std::string message{};
  std::string hint{};
  Kind kind{Kind::catchable};
};

[[noreturn]] inline void raise(Range range, std::string message, std::string hint = {}) {
  throw Failure{range, std::move(message), std::move(hint)};
}

}  // namespace consul_sync::hcl
