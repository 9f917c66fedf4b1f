#pragma once

#include <string>
#include <string_view>

namespace consul_sync::cli {

/// The numbers are the terminal's own.
enum class Colour { bold = 1, red = 31, green = 32, yellow = 33, cyan = 36 };

/// Whether text gets colour.
struct Style {
  bool coloured{};

  /// Colour goes to a terminal only, and not under `NO_COLOR`.
  static Style for_descriptor(int descriptor);

  [[nodiscard]] std::string paint(Colour colour, std::string_view text) const;
};

/// Whether the descriptor is a terminal that understands escape sequences.
bool is_smart_terminal(int descriptor);

}  // namespace consul_sync::cli
