#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace consul_sync::hcl {

class Source;

/// A range of bytes in a source, which must outlive it. A default range has no source and no position.
struct Range {
  const Source* source{};
  std::uint32_t begin{};
  std::uint32_t end{};

  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] Range through(Range last) const { return {source, begin, last.end}; }
  bool operator==(const Range&) const = default;
};

/// Both count from 1, and the column counts characters.
struct Position {
  std::size_t line{1};
  std::size_t column{1};
  bool operator==(const Position&) const = default;
};

/// Returns `file:line:column`, or "" for a range with no source.
std::string to_string(Range range);

using SourcePtr = std::shared_ptr<Source>;

/// The name and text of an input. A byte-order mark is dropped and CRLF becomes LF. The parsers check the
/// size and the encoding.
class Source : public std::enable_shared_from_this<Source> {
 public:
  /// Diagnostics, including syntax errors, never quote a line that contains one of `secret_words`, or a value
  /// or block that continues from such a line, or a URL's login or query. Give the words in lower case;
  /// matching ignores case.
  static SourcePtr make(std::string_view name, std::string text, std::vector<std::string> secret_words = {});

  /// The name, with control characters escaped.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] Range range(std::size_t begin, std::size_t end) const {
    return {this, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }
  [[nodiscard]] Position position(std::size_t offset) const;
  /// The line that holds `offset`, without its newline.
  [[nodiscard]] Range line(std::size_t offset) const;

  /// Stops diagnostics from quoting any line that `secret` overlaps. It also applies to existing diagnostics.
  void conceal(Range secret) const { secrets_.push_back(secret); }
  [[nodiscard]] bool may_quote(Range whole_line) const;

 private:
  static constexpr std::size_t checkpoint_bytes = 128;

  Source(std::string_view name, std::string text, std::vector<std::string> secret_words);

  static Position advance(Position from, std::string_view passage);
  [[nodiscard]] bool has_secret_word(std::string_view passage) const;
  [[nodiscard]] bool is_in_secret_block(std::size_t offset) const;

  std::string name_;
  std::string text_;
  std::vector<Position> checkpoints_;  // The position after every `checkpoint_bytes`.
  std::vector<std::string> secret_words_;
  mutable std::vector<Range> secrets_;
};

}  // namespace consul_sync::hcl
