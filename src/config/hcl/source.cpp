#include "config/hcl/source.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "base/redaction.h"
#include "base/text.h"
#include "config/hcl/bounds.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

void drop_carriage_returns(std::string& text) {
  auto kept = text.find("\r\n");
  if (kept == std::string::npos) return;
  for (auto at = kept; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at];
  }
  text.resize(kept);
}

}  // namespace

std::string_view Range::text() const {
  return source != nullptr ? source->text().substr(begin, end - begin) : std::string_view{};
}

std::string to_string(Range range) {
  if (range.source == nullptr) return "";
  const auto [line, column] = range.source->position(range.begin);
  return fmt::format("{}:{}:{}", range.source->name(), line, column);
}

SourcePtr Source::make(std::string_view name, std::string text, std::vector<std::string> secret_words) {
  return SourcePtr{new Source{name, std::move(text), std::move(secret_words)}};
}

Source::Source(std::string_view name, std::string text, std::vector<std::string> secret_words)
    : name_(printable(name)), text_(std::move(text)), secret_words_(std::move(secret_words)) {
  if (text_.size() > limits::source_bytes) return;  // The parsers refuse it unread.
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text_.starts_with(byte_order_mark)) text_.erase(0, byte_order_mark.size());
  drop_carriage_returns(text_);

  Position reached;
  checkpoints_.reserve(text_.size() / checkpoint_bytes + 1);
  for (std::size_t at = 0; at < text_.size(); at += checkpoint_bytes) {
    reached = advance(reached, std::string_view{text_}.substr(at, checkpoint_bytes));
    checkpoints_.push_back(reached);
  }
}

Position Source::advance(Position from, std::string_view passage) {
  const auto lines = static_cast<std::size_t>(std::count(passage.begin(), passage.end(), '\n'));
  if (lines == 0) return {from.line, from.column + unicode::count_characters(passage)};
  return {from.line + lines, 1 + unicode::count_characters(passage.substr(passage.rfind('\n') + 1))};
}

Position Source::position(std::size_t offset) const {
  const auto passed = std::min(offset / checkpoint_bytes, checkpoints_.size());
  const auto start = passed * checkpoint_bytes;
  return advance(passed > 0 ? checkpoints_[passed - 1] : Position{}, text().substr(start, offset - start));
}

Range Source::line(std::size_t offset) const {
  const auto* previous = static_cast<const char*>(::memrchr(text_.data(), '\n', offset));
  return range(previous == nullptr ? 0 : previous - text_.data() + 1,
               std::min(text().find('\n', offset), text_.size()));
}

bool Source::has_secret_word(std::string_view passage) const {
  const auto lower = lowercase(passage);
  return std::ranges::any_of(secret_words_, [&](const auto& word) { return lower.find(word) != lower.npos; });
}

/// Whether a bracket that is still open at `offset` follows a secret word, as in `header {`. The text may not
/// parse, so this only counts brackets.
bool Source::is_in_secret_block(std::size_t offset) const {
  constexpr std::size_t longest_block = 16 << 10;
  constexpr std::size_t longest_key = 32;
  std::size_t closed = 0;
  for (auto at = offset; at-- > offset - std::min(offset, longest_block);) {
    if (text_[at] == '}' || text_[at] == ']') ++closed;
    if (text_[at] != '{' && text_[at] != '[') continue;
    if (closed > 0) {
      --closed;
      continue;
    }
    auto lead = unicode::trim_end(text().substr(at - std::min(at, longest_key), std::min(at, longest_key)));
    lead.remove_prefix(lead.rfind('\n') + 1);
    // A label, as in `job "token-service" {`, says nothing about the block's values.
    if (!lead.ends_with('"') && has_secret_word(lead)) return true;
  }
  return false;
}

bool Source::may_quote(Range whole_line) const {
  const auto touches = [&](Range secret) {
    return secret.begin <= whole_line.end && secret.end >= whole_line.begin;
  };
  if (std::ranges::any_of(secrets_, touches) || has_secret_word(whole_line.text())) return false;
  if (!url_credentials_in(whole_line.text()).empty() || is_in_secret_block(whole_line.begin)) return false;

  const auto before = line(unicode::trim_end(text().substr(0, whole_line.begin)).size());
  const auto lead = unicode::trim_end(before.text());
  const bool continues = lead.ends_with('=') || lead.ends_with(':') || lead.ends_with('(') ||
                         lead.find("<<") != std::string_view::npos;
  return !continues || !has_secret_word(lead);
}

}  // namespace consul_sync::hcl
