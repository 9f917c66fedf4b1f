#include "model/describe.h"

#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync {

std::string describe(const Service& service) {
  if (service.id.empty() || service.id.str() == service.name) return in_quotes(service.name);
  if (service.name.empty()) return in_quotes(service.id.str());
  return fmt::format("{} ({})", in_quotes(service.name), printable(service.id));
}

}  // namespace consul_sync
