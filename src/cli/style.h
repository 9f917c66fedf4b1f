#pragma once

#include <string>
#include <string_view>

namespace consul_sync::cli {

/// The values are ANSI escape codes.
enum class Colour { bold = 1, red = 31, green = 32, yellow = 33, cyan = 36 };

/// Decides whether text is printed in colour.
struct Style {
  bool coloured{};

  /// Uses colour only if the descriptor is a terminal and `NO_COLOR` is not set.
  static Style for_descriptor(int descriptor);

  [[nodiscard]] std::string paint(Colour colour, std::string_view text) const;
};

/// Whether the descriptor is a terminal that understands escape sequences.
bool is_smart_terminal(int descriptor);

}  // namespace consul_sync::cli
