#include "cli/style.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/environment.h"

namespace consul_sync::cli {

Style Style::for_descriptor(int descriptor) {
  return {.coloured = is_smart_terminal(descriptor) && environment_variable("NO_COLOR").empty()};
}

std::string Style::paint(Colour colour, std::string_view text) const {
  if (!coloured) return std::string{text};
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

bool is_smart_terminal(int descriptor) {
  return isatty(descriptor) == 1 && environment_variable("TERM") != "dumb";
}

}  // namespace consul_sync::cli
