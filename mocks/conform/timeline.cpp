#include "conform/timeline.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync::mocks::conform {
namespace {

constexpr std::size_t longest_body_shown = 320;
constexpr std::ptrdiff_t lines_at_each_end = 30;

struct Entry {
  enum class Kind { note, read, write };

  TimePoint at{};
  Kind kind{};
  std::string text{};
  int times{1};
  TimePoint last_at{};
};

std::string result_of(const LoggedRequest& request) {
  if (request.fault == Fault::Kind::drop_before) return "FAULT: the request is lost";
  if (request.fault == Fault::Kind::drop_after) return "FAULT: done, but the reply is lost";
  if (request.fault == Fault::Kind::delay) return "FAULT: done, but the reply never comes";
  if (request.fault == Fault::Kind::half_apply)
    return fmt::format("FAULT: half done, and {}", request.status);
  if (request.fault) return fmt::format("FAULT: not done, and {}", request.status);
  return request.status == 0 ? "no reply" : std::to_string(request.status);
}

Entry entry_of(const LoggedRequest& request) {
  // A blocking query has a new index each time, so it would never count as repeated.
  const bool shows_query = !request.query.empty() && request.operation != Operation::watch;
  auto text = fmt::format("{} {}{} -> {}", request.method, request.path,
                          shows_query ? '?' + request.query : "", result_of(request));
  if (!request.body.empty()) {
    text += "  " + request.body.substr(0, longest_body_shown) +
            (request.body.size() > longest_body_shown ? "..." : "");
  }
  return {request.at, request.method == "GET" ? Entry::Kind::read : Entry::Kind::write, printable(text)};
}

/// Counts a repeated request on its earlier line, unless a note or a new write has come in between.
std::vector<Entry> without_repeats(std::vector<Entry> entries) {
  std::vector<Entry> kept;
  std::map<std::string, std::size_t> open_lines;
  std::set<std::string> known_writes;
  for (auto& entry : entries) {
    if (entry.kind == Entry::Kind::note ||
        (entry.kind == Entry::Kind::write && known_writes.insert(entry.text).second))
      open_lines.clear();
    if (const auto [line, is_new] = open_lines.emplace(entry.text, kept.size()); is_new) {
      kept.push_back(std::move(entry));
    } else {
      ++kept[line->second].times;
      kept[line->second].last_at = entry.at;
    }
  }
  return kept;
}

}  // namespace

std::vector<std::string> timeline_of(TimePoint start, const std::vector<Note>& notes,
                                     const std::vector<LoggedRequest>& requests) {
  std::vector<Entry> entries;
  entries.reserve(notes.size() + requests.size());
  for (const auto& note : notes) entries.push_back({note.at, Entry::Kind::note, "* " + note.text});
  for (const auto& request : requests) entries.push_back(entry_of(request));
  std::ranges::stable_sort(entries, {}, &Entry::at);

  const auto seconds = [start](TimePoint at) { return std::chrono::duration<double>{at - start}.count(); };
  std::vector<std::string> lines;
  for (const auto& entry : without_repeats(std::move(entries))) {
    const auto repeats =
        entry.times > 1 ? fmt::format("({} times, until {:.2f}s) ", entry.times, seconds(entry.last_at)) : "";
    lines.push_back(fmt::format("{:6.2f}s  {}{}", seconds(entry.at), repeats, entry.text));
  }
  if (const auto extra = std::ssize(lines) - 2 * lines_at_each_end; extra > 1) {
    const auto gap = lines.erase(lines.begin() + lines_at_each_end, lines.end() - lines_at_each_end);
    lines.insert(gap, fmt::format("         ({} lines are left out)", extra));
  }
  return lines;
}

}  // namespace consul_sync::mocks::conform
