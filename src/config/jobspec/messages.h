#pragma once

#include <string>
#include <vector>

#include "config/hcl/bounds.h"
#include "config/hcl/diagnostic.h"
#include "consul_sync/result.h"

// How diagnostics leave the reader: as text, in the library's own `Result`.

namespace consul_sync::jobspec {

inline tl::unexpected<Error> refuse(const hcl::Diagnostic& error) {
  return fail(Error::Kind::invalid, hcl::render(error));
}

inline tl::unexpected<Error> refuse(const hcl::Diagnostics& diagnostics) {
  return fail(Error::Kind::invalid, diagnostics.render(hcl::Severity::error));
}

inline std::vector<std::string> warnings_of(const hcl::Diagnostics& diagnostics) {
  std::vector<std::string> warnings;
  for (const auto& each : diagnostics.all()) {
    if (each.severity == hcl::Severity::warning) warnings.push_back(hcl::render(each));
  }
  // As one text, they end with a count of the rest.
  if (warnings.size() >= hcl::limits::diagnostics) return {diagnostics.render(hcl::Severity::warning)};
  return warnings;
}

}  // namespace consul_sync::jobspec
