#include "conform/report.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "base/text.h"

namespace consul_sync::mocks::conform {
namespace {

double seconds_of(const Row& row) { return std::chrono::duration<double>{row.outcome.took}.count(); }

std::string shell_word(std::string word) {
  static const RE2 plain{R"([\w@%+=:,./-]+)"};
  if (RE2::FullMatch(word, plain)) return word;
  RE2::GlobalReplace(&word, "'", R"('\\'')");
  return '\'' + word + '\'';
}

std::string repeating(const Row& row, const std::vector<std::string>& command) {
  std::string text;
  for (const auto& word : command) text += shell_word(word) + ' ';
  return fmt::format("{}--only {}", text, row.scenario->name);
}

std::string details_of(const Row& row, const std::vector<std::string>& command) {
  const auto& outcome = row.outcome;
  auto text = fmt::format("  Situation: {}\n  Expected:  {}\n  Found:     {}\n", row.scenario->situation,
                          outcome.expected, outcome.found);
  if (outcome.verdict == Verdict::fail) text += fmt::format("  Advice:    {}\n", row.scenario->advice);
  if (!outcome.timeline.empty())
    text += fmt::format("  Timeline:\n    {}\n", fmt::join(outcome.timeline, "\n    "));
  if (!outcome.output.empty())
    text += fmt::format("  The registrar's last output:\n    {}\n", fmt::join(outcome.output, "\n    "));
  return text + fmt::format("  To repeat it:\n    {}\n", repeating(row, command));
}

std::string remark_on(const Row& row) {
  if (!row.is_expected_to_fail || row.outcome.verdict == Verdict::skipped || row.is_bad())
    return row.outcome.found;
  return row.outcome.verdict == Verdict::fail ? "as expected" : "though --expect-fail names it";
}

/// Returns the promise's heading, if the promise is another than the last one.
std::string heading_for(Promise promise, std::optional<Promise>& last) {
  return std::exchange(last, promise) == promise ? "" : fmt::format("{}\n", word_for(promise));
}

std::string xml_escaped(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>' || c == '"') {
      escaped += fmt::format("&#{};", int{c});
    } else if (static_cast<unsigned char>(c) < ' ' && c != '\n') {
      escaped += printable(std::string_view{&c, 1});  // XML cannot hold these at all.
    } else {
      escaped += c;
    }
  }
  return escaped;
}

/// The element that JUnit's format has for a row, or nothing for one that passed.
std::string_view junit_element(const Row& row) {
  if (row.is_bad()) return row.outcome.verdict == Verdict::fail ? "failure" : "error";
  return row.outcome.verdict == Verdict::pass ? "" : "skipped";
}

}  // namespace

std::string Report::as_text() const {
  std::string text;
  // A registrar that cannot start would otherwise print the same set-up for every scenario.
  std::set<std::string> causes;
  for (const auto& row : rows) {
    const auto& outcome = row.outcome;
    if (!row.is_bad()) continue;
    if (outcome.verdict == Verdict::inconclusive && !causes.insert(outcome.found).second) continue;
    text +=
        fmt::format("{}: {}\n{}\n", word_for(outcome.verdict), row.scenario->name, details_of(row, command));
  }
  std::optional<Promise> promise;
  for (const auto& row : rows) {
    const auto remark = remark_on(row);
    text += heading_for(row.scenario->promise, promise);
    text += fmt::format("  {:<13} {:<{}}{}\n", word_for(row.outcome.verdict), row.scenario->name,
                        remark.empty() ? 0 : 26, remark);
  }
  const auto count = [this](Verdict verdict) {
    return std::ranges::count(rows, verdict, [](const Row& row) { return row.outcome.verdict; });
  };
  return text + fmt::format("\n{} passed, {} failed, {} inconclusive, {} skipped\n", count(Verdict::pass),
                            count(Verdict::fail), count(Verdict::inconclusive), count(Verdict::skipped));
}

std::string Report::as_json() const {
  using Json = nlohmann::ordered_json;
  auto list = Json::array();
  for (const auto& row : rows) {
    const auto& outcome = row.outcome;
    Json entry{{"name", row.scenario->name},
               {"verdict", word_for(outcome.verdict)},
               {"promise", word_for(row.scenario->promise)},
               {"situation", row.scenario->situation},
               {"expected_to_fail", row.is_expected_to_fail},
               {"seconds", seconds_of(row)}};
    if (outcome.verdict == Verdict::skipped) {
      entry["reason"] = outcome.found;
    } else if (outcome.verdict != Verdict::pass) {
      entry.update({{"expected", outcome.expected},
                    {"found", outcome.found},
                    {"advice", row.scenario->advice},
                    {"timeline", outcome.timeline},
                    {"output", outcome.output},
                    {"repeat", repeating(row, command)}});
    }
    list.push_back(std::move(entry));
  }
  return Json{{"scenarios", list}}.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string Report::as_junit() const {
  const auto count = [this](std::string_view element) {
    return std::ranges::count(rows, element, junit_element);
  };
  auto text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuite name=\"consul-sync-conform\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
      rows.size(), count("failure"), count("error"), count("skipped"));
  for (const auto& row : rows) {
    text += fmt::format(R"(  <testcase classname="{}" name="{}" time="{:.2f}">)",
                        word_for(row.scenario->promise), row.scenario->name, seconds_of(row));
    if (const auto element = junit_element(row); !element.empty()) {
      const bool is_excused = row.outcome.verdict == Verdict::fail && !row.is_bad();
      text += fmt::format(R"(<{0} message="{1}{2}">{3}</{0}>)", element,
                          is_excused ? "failed as expected: " : "", xml_escaped(row.outcome.found),
                          row.is_bad() ? xml_escaped(details_of(row, command)) : "");
    }
    text += "</testcase>\n";
  }
  return text + "</testsuite>\n";
}

std::string describe_scenarios() {
  std::string text;
  std::optional<Promise> promise;
  for (const auto& scenario : all_scenarios()) {
    text += heading_for(scenario.promise, promise);
    text += fmt::format("  {:<26}{}\n", scenario.name, scenario.situation);
  }
  return text;
}

}  // namespace consul_sync::mocks::conform
