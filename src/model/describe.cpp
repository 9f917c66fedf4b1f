#include "model/describe.h"

#include <fmt/format.h>

#include "base/redaction.h"
#include "base/text.h"

namespace consul_sync {

std::string describe(const Service& service) {
  if (service.id.empty() || service.id.str() == service.name) return in_quotes(service.name);
  if (service.name.empty()) return in_quotes(service.id.str());
  return fmt::format("{} ({})", in_quotes(service.name), printable(service.id));
}

std::string describe(const CheckState& check) {
  return in_quotes(check.name.empty() ? check.id.str() : check.name);
}

std::string one_line_excerpt(std::string_view output) {
  constexpr std::size_t longest = 200;
  return printable(redacted(output.substr(0, output.find('\n'))).substr(0, longest));
}

std::string output_excerpt(std::string_view output) {
  const auto line = one_line_excerpt(output);
  return line.empty() ? "" : ": " + line;
}

}  // namespace consul_sync
