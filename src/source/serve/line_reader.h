#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "consul_sync/result.h"

namespace consul_sync::source::serve {

/// Splits what arrives on a descriptor into lines.
class LineReader {
 public:
  static constexpr std::size_t longest_line = 4 << 20;

  explicit LineReader(int descriptor) : descriptor_(descriptor) {}

  /// Reads once, if that would not block, and returns the lines that are then complete. A line that is too
  /// long is an error, and none of it is kept.
  std::vector<Result<std::string>> read_lines();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  void split(std::string_view text, std::vector<Result<std::string>>& lines);

  int descriptor_;
  std::string unfinished_;
  bool is_skipping_{};
  bool has_ended_{};
};

}  // namespace consul_sync::source::serve
