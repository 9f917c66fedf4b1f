#include "model/describe.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/redaction.h"
#include "base/scanning.h"
#include "base/text.h"
#include "model/marks.h"

namespace consul_sync {

namespace {

std::string name_and_id(const Service& service) {
  if (service.id.empty() || service.id.str() == service.name) return in_quotes(service.name);
  if (service.name.empty()) return in_quotes(service.id.str());
  return fmt::format("{} ({})", in_quotes(service.name), printable(service.id));
}

}  // namespace

std::string_view container_of(const Service& service) {
  constexpr std::array<std::string_view, 4> file_endings{".hcl", ".json", ".nomad", ".job"};
  const auto source = marks::value_of(service, marks::input_key);
  const auto ends_source = [&](std::string_view ending) { return source.ends_with(ending); };
  // Standard input is "-", and a pipe is a number.
  const bool is_stream = source.size() < 2 || source == "stdin" || parse_number<int>(source);
  return is_stream || std::ranges::any_of(file_endings, ends_source) ? "" : source;
}

std::string describe(const Service& service) {
  const auto container = container_of(service);
  return container.empty() ? name_and_id(service)
                           : fmt::format("{} from {}", name_and_id(service), printable(container));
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
