#include "cli/style.h"

#include <cstdlib>

#include <fmt/format.h>
#include <unistd.h>

namespace consul_sync::cli {

Style Style::for_descriptor(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  return {.coloured = is_smart_terminal(descriptor) && (no_colour == nullptr || *no_colour == '\0')};
}

std::string Style::paint(Colour colour, std::string_view text) const {
  if (!coloured) return std::string{text};
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

bool is_smart_terminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) == 1 && (terminal == nullptr || std::string_view{terminal} != "dumb");
}

}  // namespace consul_sync::cli
