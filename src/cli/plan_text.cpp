#include "cli/plan_text.h"

#include <algorithm>
#include <cstdint>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "base/overloaded.h"
#include "base/text.h"
#include "cli/advice.h"
#include "cli/wording.h"
#include "model/describe.h"

namespace consul_sync::cli {
namespace {

using Items = std::vector<std::string>;

constexpr auto reaping = "out of healthy answers, and Consul reaps it within about 90 s";

std::string sign_of(bool was_there, bool is_there, Style style) {
  if (was_there && is_there) return style.paint(Colour::yellow, "~");
  return is_there ? style.paint(Colour::green, "+") : style.paint(Colour::red, "-");
}

std::string scalar_text(const FieldChange::Value& value) {
  return std::visit(Overloaded{[](const std::string& text) { return in_quotes(text); },
                               [](bool flag) { return fmt::to_string(flag); },
                               [](std::int64_t number) { return fmt::to_string(number); },
                               [](const auto&) { return std::string{}; }},
                    value);
}

std::string items_text(const Items& before, const Items& after, Style style) {
  const auto holds = [](const Items& items, const std::string& item) {
    return std::ranges::count(items, item) > 0;
  };
  // Where only the order or the repeats differ, the two lists are shown whole.
  const bool same_items = std::ranges::all_of(before, [&](const auto& item) { return holds(after, item); }) &&
                          std::ranges::all_of(after, [&](const auto& item) { return holds(before, item); });
  std::string out;
  const auto add = [&](const std::string& sign, const std::string& item) {
    out += fmt::format("        {} {}\n", sign, in_quotes(item));
  };
  for (const auto& item : before) {
    if (same_items || !holds(after, item)) add(sign_of(true, false, style), item);
  }
  for (const auto& item : after)
    add(same_items || !holds(before, item) ? sign_of(false, true, style) : " ", item);
  return out;
}

std::string change_text(const FieldChange& change, Style style) {
  const bool was_there = !std::holds_alternative<std::monostate>(change.before);
  const bool is_there = !std::holds_alternative<std::monostate>(change.after);
  const auto lead = fmt::format(
      "    {} {} =", sign_of(was_there || change.kind == FieldChange::Kind::unlisted, is_there, style),
      printable(change.field));
  if (const auto* after = std::get_if<Items>(&change.after)) {
    const auto* before = std::get_if<Items>(&change.before);
    return fmt::format("{} [\n{}      ]\n", lead,
                       items_text(before != nullptr ? *before : Items{}, *after, style));
  }
  return fmt::format("{} {}{}{}\n", lead, scalar_text(change.before), was_there && is_there ? " -> " : "",
                     scalar_text(change.after));
}

/// Returns a note on what the action's fields do not show, or "".
std::string remark_on(const Action& action) {
  return std::visit(
      Overloaded{
          [](const Update& update) -> std::string {
            if (std::ranges::count(update.check_edits, FieldChange::Kind::unlisted, &FieldChange::kind) > 0) {
              return "the agent does not report these settings of the checks, so only the new values are "
                     "shown";
            }
            if (!update.changes.empty() || !update.check_edits.empty()) return "";
            if (update.declaration_changed)
              return "the settings of a check or proxy changed; the agent does not report the old ones";
            return update.stale_checks.empty() ? "written again as it stands" : "its checks are replaced";
          },
          [](const Evict& eviction) -> std::string {
            return eviction.under_way ? fmt::format("already {}", reaping)
                                      : "the agent may be unable to deregister this ID; if so, it is made "
                                        "critical, and Consul reaps it within about 90 s";
          },
          [](const Stop&) -> std::string {
            return "it stays registered and out of traffic until its maintenance mode ends";
          },
          [](const Conflict& conflict) { return with_advice(conflict.reason); },
          [](const auto&) { return std::string{}; }},
      action);
}

std::string headline(const Action& action, std::string_view verb, Style style) {
  const auto& wording = wording_of(action);
  return fmt::format("{} {}", style.paint(wording.colour, fmt::format("{} {}", wording.sign, verb)),
                     describe(service_of(action)));
}

}  // namespace

std::string plan_text(const Plan& plan, Style style) {
  std::string out;
  Tally tally;
  for (const auto& action : plan.actions) {
    tally.count(action);
    out += headline(action, wording_of(action).verb, style) + '\n';
    for (const auto& change : changes_of(action)) out += change_text(change, style);
    if (const auto remark = remark_on(action); !remark.empty()) out += fmt::format("    # {}\n", remark);
    out += '\n';
  }
  if (plan.actions.empty()) {
    return fmt::format("{} {} up to date.\n", style.paint(Colour::bold, "No changes."),
                       counted(plan.unchanged, "service"));
  }
  return out + fmt::format("{} {} to add, {} to change, {} to remove{}{}{}.\n",
                           style.paint(Colour::bold, "Plan:"), tally.added, tally.changed, tally.removed,
                           and_also(tally.conflicts, "in conflict"),
                           and_also(tally.evicting, "being evicted"), and_also(plan.unchanged, "unchanged"));
}

std::string outcome_text(const Action& action, Outcome outcome, Style style) {
  if (outcome == Outcome::evicting)
    return fmt::format("{}: {}\n", headline(action, "evicting", style), reaping);
  auto line = headline(action, wording_of(action).past, style);
  if (const auto* update = std::get_if<Update>(&action)) {
    for (const auto& change : update->changes)
      line += (&change == update->changes.data() ? ": " : ", ") + printable(change.field);
  }
  return line + '\n';
}

}  // namespace consul_sync::cli
