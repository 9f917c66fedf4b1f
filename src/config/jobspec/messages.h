#pragma once

#include <string>
#include <vector>

#include "config/hcl/diagnostic.h"
#include "consul_sync/result.h"

// Turns diagnostics into the text that the readers return.

namespace consul_sync::jobspec {

inline tl::unexpected<Error> refuse(const hcl::Diagnostic& error) {
  return fail(Error::Kind::invalid, hcl::render(error));
}

inline tl::unexpected<Error> refuse(const hcl::Diagnostics& diagnostics) {
  return fail(Error::Kind::invalid, diagnostics.render(hcl::Severity::error));
}

inline std::vector<std::string> rendered_warnings(const hcl::Diagnostics& diagnostics) {
  return diagnostics.render_each(hcl::Severity::warning);
}

}  // namespace consul_sync::jobspec
