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

/// An error or warning about an input, with its position and a hint on how to fix it. Create one with `error`
/// or `warning`. It keeps its source alive.
struct Diagnostic {
  Severity severity{Severity::error};
  Range range{};
  std::string message{};
  std::string hint{};  ///< May be empty, or have several lines.
  std::shared_ptr<const Source> source{};
};

Diagnostic error(Range range, std::string message, std::string hint = {});
Diagnostic warning(Range range, std::string message, std::string hint = {});

/// Formats a diagnostic as below, with control characters escaped and no final newline.
///
///     web.nomad:4:5: error: unknown attribute "tgs"
///         4 |     tgs = ["a"]
///           |     ^~~
///       hint: did you mean "tags"?
std::string render(const Diagnostic& diagnostic);

/// Returns `did you mean "tags"?` for the most similar name in `known`, or "" if none is similar.
std::string did_you_mean(std::string_view given, std::span<const std::string_view> known);

/// Puts a name in quotes for use in a message, and shortens it if it is long.
std::string cite(std::string_view name);

template <class T>
using Outcome = tl::expected<T, Diagnostic>;

/// Collects the errors and warnings about an input. A duplicate, which a `dynamic` block can cause, is kept
/// once.
class Diagnostics {
 public:
  void add(Diagnostic diagnostic);

  /// Returns the outcome's value. If the outcome is an error, records it and returns nothing.
  template <class T>
  std::optional<T> take(Outcome<T> outcome) {
    if (outcome) return std::move(*outcome);
    add(std::move(outcome.error()));
    return std::nullopt;
  }

  /// From here on, an error that points into `source` is not recorded. Only `errors_added` counts it.
  void ignore_errors_in(std::shared_ptr<const Source> source) { ignored_source_ = std::move(source); }
  [[nodiscard]] bool ignores(const Diagnostic& error) const {
    return ignored_source_ && error.range.source == ignored_source_.get();
  }

  /// How many errors were added, with duplicates and ignored ones. To learn whether one step of reading
  /// failed, compare this before and after the step.
  [[nodiscard]] std::size_t errors_added() const { return errors_added_; }
  /// How many diagnostics there are of one severity, including those past the limit that were not kept.
  [[nodiscard]] std::size_t count(Severity severity) const {
    return severity == Severity::error ? errors_ : warnings_;
  }
  [[nodiscard]] bool has_errors() const { return errors_ > 0; }
  /// Whether the reader should stop looking for further errors.
  [[nodiscard]] bool has_too_many_errors() const { return errors_ >= limits::errors_before_stopping; }
  [[nodiscard]] const std::vector<Diagnostic>& all() const { return kept_; }
  /// Renders the diagnostics of one severity, each as one text. The last text also says how many were left
  /// out for the limits on their number and size.
  [[nodiscard]] std::vector<std::string> render_each(Severity severity) const;
  /// Returns those texts joined by newlines.
  [[nodiscard]] std::string render(Severity severity) const;

 private:
  std::vector<Diagnostic> kept_;
  std::size_t errors_{};
  std::size_t warnings_{};
  std::size_t errors_added_{};
  std::shared_ptr<const Source> ignored_source_;
};

}  // namespace consul_sync::hcl
