#pragma once

#include "config/hcl/evaluator.h"

namespace consul_sync::hcl::testing {

/// Uses up all but a hundredth of a new scope's budget, so that a runaway input ends soon under a sanitizer.
inline Scope with_small_budget(Scope scope) {
  Evaluator::run(scope, {}, [](Evaluator& evaluator) {
    evaluator.budget().spend(limits::evaluation_steps / 100 * 99);
    evaluator.budget().allocate(limits::evaluation_bytes / 100 * 99);
  });
  return scope;
}

}  // namespace consul_sync::hcl::testing
