#include "target/catalog/note_format.h"

#include <algorithm>
#include <span>
#include <vector>

#include <fmt/format.h>

#include "base/scanning.h"

namespace consul_sync::catalog {
namespace {

// The letter of each enumerator, in their order.
constexpr std::string_view finding_letters = "fws";
constexpr std::string_view health_letters = "pwc";

template <class Enum>
std::string with_check_lines(std::string value, const std::map<CheckKey, Enum>& checks,
                             std::string_view letters) {
  // Consul stores 512 KiB under a key. A check that is left out gets no second opinion.
  constexpr std::size_t most_bytes = 500'000;
  for (const auto& [key, state] : checks) {
    if (value.size() > most_bytes) break;
    value += fmt::format("\n{} {}", letters[static_cast<std::size_t>(state)], key.str());
  }
  return value;
}

/// Returns the first `count` lines, and adds the rest to `checks`.
template <class Enum>
std::vector<std::string> read_note_lines(std::string_view value, std::size_t count,
                                         std::map<CheckKey, Enum>& checks, std::string_view letters) {
  auto lines = split(value, '\n');
  lines.resize(std::max(lines.size(), count));
  for (const auto line : std::span{lines}.subspan(count)) {
    const auto state = line.size() > 2 && line[1] == ' ' ? letters.find(line[0]) : std::string_view::npos;
    if (state != std::string_view::npos)
      checks.emplace(std::string{line.substr(2)}, static_cast<Enum>(state));
  }
  lines.resize(count);
  return {lines.begin(), lines.end()};
}

}  // namespace

std::string to_value(const StoredWriterNote& stored) {
  return with_check_lines(fmt::format("{}\n{}", stored.note.inputs, stored.standby_session),
                          stored.note.checks, finding_letters);
}

std::string to_value(const StoredStandbyNote& stored) {
  return with_check_lines(fmt::format("{}\n{}\n{}", stored.note.inputs, stored.description, stored.beat),
                          stored.note.results, health_letters);
}

StoredWriterNote writer_note_in(std::string_view value) {
  StoredWriterNote stored;
  const auto head = read_note_lines(value, 2, stored.note.checks, finding_letters);
  stored.note.inputs = head[0];
  stored.standby_session = head[1];
  return stored;
}

// A reader needs only to see that the value has changed, so the beat is not read.
StoredStandbyNote standby_note_in(std::string_view value) {
  StoredStandbyNote stored;
  const auto head = read_note_lines(value, 3, stored.note.results, health_letters);
  stored.note.inputs = head[0];
  stored.description = head[1];
  return stored;
}

}  // namespace consul_sync::catalog
