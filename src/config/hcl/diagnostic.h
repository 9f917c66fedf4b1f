#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tl/expected.hpp>

#include "config/hcl/bounds.h"
#include "config/hcl/source.h"

namespace consul_sync::hcl {

enum class Severity { error, warning };

/// What is wrong, where, and what to do. Made by `error` and `warning`; it keeps its source alive.
struct Diagnostic {
  Severity severity{Severity::error};
  Range range{};
  std::string message{};
  std::string hint{};  ///< May be empty, or have several lines.
  std::shared_ptr<const Source> source{};
};

Diagnostic error(Range range, std::string message, std::string hint = {});
Diagnostic warning(Range range, std::string message, std::string hint = {});

/// Safe for a terminal, and without a final newline:
///
///     web.nomad:4:5: error: unknown attribute "tgs"
///         4 |     tgs = ["a"]
///           |     ^~~
///       hint: did you mean "tags"?
std::string render(const Diagnostic& diagnostic);

/// `did you mean "tags"?` for the nearest of `known`, or "" if none is near.
std::string did_you_mean(std::string_view given, std::span<const std::string_view> known);

/// A name for a message: in quotes, and cut short if it is long.
std::string cite(std::string_view name);

template <class T>
using Outcome = tl::expected<T, Diagnostic>;

/// All that a reader has to say about an input. A repeat, as from a `dynamic` block, is kept once.
class Diagnostics {
 public:
  void add(Diagnostic diagnostic);

  /// The value, or nothing after noting why.
  template <class T>
  std::optional<T> take(Outcome<T> outcome) {
    if (outcome) return std::move(*outcome);
    add(std::move(outcome.error()));
    return std::nullopt;
  }

  [[nodiscard]] bool has_errors() const { return errors_ > 0; }
  /// So many errors that nobody is helped by finding more.
  [[nodiscard]] bool is_flooded() const { return errors_ >= limits::errors_sought; }
  [[nodiscard]] const std::vector<Diagnostic>& all() const { return kept_; }
  /// Those of one severity, each on its own lines, and then how many more there were.
  [[nodiscard]] std::string render(Severity severity) const;

 private:
  std::vector<Diagnostic> kept_;
  std::size_t errors_{};
  std::size_t warnings_{};
};

}  // namespace consul_sync::hcl
