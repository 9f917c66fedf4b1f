#include "config/hcl/diagnostic.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include <fmt/format.h>

#include "base/redaction.h"
#include "base/text.h"
#include "config/hcl/bounds.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

// A message may quote a value of any length, and a program that keeps running holds on to each file's
// messages.
constexpr std::size_t longest_message = 1000;
constexpr std::size_t most_rendered_bytes = std::size_t{16} << 10;

// Removes the middle of a long text. That is where a quoted value is, and the two ends say what is wrong.
std::string shortened(std::string text) {
  if (text.size() <= longest_message) return text;
  auto from = longest_message / 2;
  auto to = text.size() - longest_message / 2;
  while (from > 0 && unicode::is_continuation(text[from])) --from;
  while (to < text.size() && unicode::is_continuation(text[to])) ++to;
  return text.substr(0, from) + "..." + text.substr(to);
}

Diagnostic make_diagnostic(Severity severity, Range range, std::string message, std::string hint) {
  message = with_urls_redacted(message);
  return {severity, range, shortened(std::move(message)), shortened(std::move(hint)),
          range.source != nullptr ? range.source->shared_from_this() : nullptr};
}

std::string_view name_of(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

std::string shown(std::string_view text) {
  std::string spaced{text};
  std::ranges::replace(spaced, '\t', ' ');
  return printable(spaced);
}

// Quotes the line and marks the range. Only the text near the mark is shown, because minified JSON is one
// long line.
std::string excerpt(Range range) {
  constexpr std::size_t reach = 100;
  constexpr std::size_t longest_line = 1 << 20;  // Searching a line for secrets takes time.
  const auto& source = *range.source;
  if (source.text().size() > limits::source_bytes) return "";
  const auto line = source.line(range.begin);
  if (line.text().empty() || line.text().size() > longest_line) return "";
  const auto number = source.position(range.begin).line;
  if (!source.may_quote(line))
    return fmt::format("\n{:5} | (not shown: this line may hold a secret)", number);

  const auto text = line.text();
  const auto boundary = [&](std::size_t at) {
    while (at < text.size() && unicode::is_continuation(text[at])) ++at;
    return std::min(at, text.size());
  };
  const std::size_t caret = range.begin - line.begin;
  const auto from = caret > reach ? std::min(boundary(caret - reach), caret) : 0;
  const auto to = std::min(boundary(caret + reach), caret + reach + 3);
  const auto before = (from > 0 ? "..." : "") + shown(text.substr(from, caret - from));
  const auto marked = shown(text.substr(caret, std::min<std::size_t>(range.end - range.begin, to - caret)));
  const auto gutter = fmt::format("{:5}", number);
  return fmt::format("\n{} | {}{}{}\n{} | {}^{}", gutter, before, shown(text.substr(caret, to - caret)),
                     to < text.size() ? "..." : "", std::string(gutter.size(), ' '),
                     std::string(unicode::display_width(before), ' '),
                     std::string(std::max<std::size_t>(unicode::display_width(marked), 1) - 1, '~'));
}

std::string hint_lines(std::string_view hint) {
  std::string out;
  while (!hint.empty()) {
    const auto line = hint.substr(0, hint.find('\n'));
    out += (out.empty() ? "\n  hint: " : "\n        ") + printable(line);
    hint.remove_prefix(std::min(line.size() + 1, hint.size()));
  }
  return out;
}

constexpr std::size_t longest_suggested = 80;

constexpr char folded(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Counts insertions, deletions, replacements and swaps of neighbours, ignoring case. It stops counting at
// `too_far`.
std::size_t edit_distance(std::string_view from, std::string_view to, std::size_t too_far) {
  if (from.size() >= to.size() + too_far || to.size() >= from.size() + too_far) return too_far;
  const auto same = [&](std::size_t i, std::size_t j) { return folded(from[i - 1]) == folded(to[j - 1]); };
  std::array<std::array<std::uint8_t, longest_suggested + 1>, 3> last_rows{};
  std::iota(last_rows[0].begin(), last_rows[0].begin() + to.size() + 1, std::uint8_t{0});
  for (std::size_t i = 1; i <= from.size(); ++i) {
    const auto& older = last_rows[(i + 1) % 3];
    const auto& old = last_rows[(i + 2) % 3];
    auto& row = last_rows[i % 3];
    row[0] = static_cast<std::uint8_t>(i);
    for (std::size_t j = 1; j <= to.size(); ++j) {
      auto edits = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) edits = std::min(edits, older[j - 2] + 1);
      row[j] = static_cast<std::uint8_t>(edits);
    }
    if (*std::min_element(row.begin(), row.begin() + to.size() + 1) >= too_far) return too_far;
  }
  return last_rows[from.size() % 3][to.size()];
}

}  // namespace

Diagnostic error(Range range, std::string message, std::string hint) {
  return make_diagnostic(Severity::error, range, std::move(message), std::move(hint));
}

Diagnostic warning(Range range, std::string message, std::string hint) {
  return make_diagnostic(Severity::warning, range, std::move(message), std::move(hint));
}

std::string render(const Diagnostic& diagnostic) {
  auto out = fmt::format("{}: {}", name_of(diagnostic.severity), printable(diagnostic.message));
  if (diagnostic.range.source != nullptr)
    out = to_string(diagnostic.range) + ": " + out + excerpt(diagnostic.range);
  return out + hint_lines(diagnostic.hint);
}

std::string did_you_mean(std::string_view given, std::span<const std::string_view> known) {
  auto too_far = std::clamp<std::size_t>(given.size() / 3, 1, 3) + 1;
  std::string_view nearest;
  for (const auto name : known) {
    if (name == given || std::max(given.size(), name.size()) > longest_suggested) continue;
    const auto distance = edit_distance(given, name, too_far);
    if (distance >= too_far || distance >= given.size()) continue;
    too_far = distance;
    nearest = name;
  }
  return nearest.empty() ? "" : fmt::format("did you mean {}?", in_quotes(nearest));
}

std::string cite(std::string_view name) {
  std::size_t kept = 100;
  if (name.size() <= kept) return in_quotes(name);
  while (kept > 0 && unicode::is_continuation(name[kept])) --kept;
  return in_quotes(name.substr(0, kept)) + "...";
}

void Diagnostics::add(Diagnostic diagnostic) {
  if (diagnostic.severity == Severity::error) ++errors_added_;
  if (ignores(diagnostic)) return;
  const auto repeats = [&](const Diagnostic& kept) {
    return kept.range == diagnostic.range && kept.severity == diagnostic.severity &&
           kept.message == diagnostic.message;
  };
  if (std::ranges::any_of(kept_, repeats)) return;
  auto& total = diagnostic.severity == Severity::error ? errors_ : warnings_;
  if (++total <= limits::diagnostics) kept_.push_back(std::move(diagnostic));
}

std::vector<std::string> Diagnostics::render_each(Severity severity) const {
  std::vector<std::string> texts;
  std::size_t bytes = 0;
  for (const auto& each : kept_) {
    if (each.severity == severity && bytes < most_rendered_bytes)
      bytes += texts.emplace_back(hcl::render(each)).size();
  }
  if (const auto more = count(severity) - texts.size(); more > 0) {
    texts.back() += fmt::format("\nand {}{} more {}{}", has_too_many_errors() ? "at least " : "", more,
                                name_of(severity), more == 1 ? "" : "s");
  }
  return texts;
}

std::string Diagnostics::render(Severity severity) const {
  return fmt::format("{}", fmt::join(render_each(severity), "\n"));
}

}  // namespace consul_sync::hcl
