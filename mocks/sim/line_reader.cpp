#include "sim/line_reader.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "base/duration.h"

namespace consul_sync::mocks {

LineReader::LineReader(std::string_view line) : end_column_(line.size() + 1) {
  static const RE2 blank{R"(\s*(?:#.*)?)"};
  static const RE2 token{R"re((?:([\w-]+)=)?("(?:[^"\\]|\\.)*"|[^\s"=]+)(?:\s|$))re"};
  re2::StringPiece rest{line.data(), line.size()};
  while (RE2::Consume(&rest, blank) && !rest.empty()) {
    auto& read = tokens_.emplace_back(Token{line.size() - rest.size() + 1});
    if (!RE2::Consume(&rest, token, &read.key, &read.value)) {
      throw BadLine{
          read.column,
          R"(expected a word or key=value, in UTF-8; text with spaces or "=" goes in double quotes)"};
    }
    if (!read.value.starts_with('"')) continue;
    const auto unquoted = nlohmann::json::parse(read.value, nullptr, false);
    if (unquoted.is_discarded()) throw BadLine{read.column, "quoted text must be a JSON string"};
    read.value = unquoted.get<std::string>();
  }
}

bool LineReader::take_keyword(std::string_view keyword) {
  if (at_end() || !tokens_.front().key.empty() || tokens_.front().value != keyword) return false;
  tokens_.erase(tokens_.begin());
  return true;
}

void LineReader::finish() const {
  if (at_end()) return;
  const auto& extra = tokens_.front();
  throw BadLine{extra.column, extra.key.empty() ? "unexpected " + in_quotes(extra.value)
                                                : "unknown or repeated option " + in_quotes(extra.key)};
}

LineReader::Token LineReader::take_word() {
  if (at_end() || !tokens_.front().key.empty()) throw BadLine{column(), "a word is missing here"};
  auto token = std::move(tokens_.front());
  tokens_.erase(tokens_.begin());
  return token;
}

std::optional<LineReader::Token> LineReader::take_option(std::string_view key) {
  const auto found = std::ranges::find_if(
      tokens_, [&](const Token& token) { return token.key.empty() || token.key == key; });
  if (found == tokens_.end() || found->key.empty()) return {};
  auto token = std::move(*found);
  tokens_.erase(found);
  return token;
}

LineReader& LineReader::options(std::string_view key, std::vector<std::string>& into) {
  while (const auto token = take_option(key)) into.push_back(token->value);
  return *this;
}

LineReader& LineReader::options(std::string_view key, std::set<Operation>& into) {
  while (const auto token = take_option(key)) {
    if (const auto added = add_operations(into, token->value); !added)
      throw BadLine{token->column, added.error().message};
  }
  return *this;
}

void LineReader::convert(const Token& token, int& into) {
  const auto* const end = token.value.data() + token.value.size();
  const auto parsed = std::from_chars(token.value.data(), end, into);
  if (parsed.ec != std::errc{} || parsed.ptr != end)
    throw BadLine{token.column, in_quotes(token.value) + " is not a number"};
}

void LineReader::convert(const Token& token, bool& into) {
  into = token.value == "on";
  if (!into && token.value != "off")
    throw BadLine{token.column, in_quotes(token.value) + " is not on or off"};
}

void LineReader::convert(const Token& token, Duration& into) {
  const auto parsed = parse_duration(token.value);
  if (!parsed || *parsed < Duration::zero() || *parsed > std::chrono::days{1}) {
    throw BadLine{token.column, in_quotes(token.value) + " is not a time such as 90s, of up to 24h"};
  }
  into = *parsed;
}

std::string as_word(const std::string& text) {
  static const RE2 bare{R"([\w.:/-]+)"};
  return RE2::FullMatch(text, bare) ? text : nlohmann::json(text).dump();
}

}  // namespace consul_sync::mocks
