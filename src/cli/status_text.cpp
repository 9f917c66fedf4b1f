#include "cli/status_text.h"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <variant>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "cli/advice.h"
#include "cli/wording.h"
#include "model/describe.h"
#include "model/words.h"

namespace consul_sync::cli {
namespace {

using status::Finding;

/// Puts `prefix` before each line of a check's output. Long output, such as a whole web page, is cut short.
std::string quoted_lines(std::string_view text, std::string_view prefix) {
  constexpr std::size_t max_lines = 6;
  constexpr std::size_t max_bytes = 300;
  std::string out;
  for (std::size_t lines = 0; !text.empty(); ++lines) {
    if (lines == max_lines) return out + fmt::format("{}... (--json has the rest)\n", prefix);
    auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    out += fmt::format("{}{}{}\n", prefix, printable(line.substr(0, max_bytes)),
                       line.size() > max_bytes ? "..." : "");
  }
  return out;
}

std::string state_text(Finding::State state, Style style) {
  if (state == Finding::State::serving) return style.paint(Colour::green, "serving    ");
  if (state == Finding::State::unconfirmed) return style.paint(Colour::yellow, "unconfirmed");
  return style.paint(Colour::red, "not serving");
}

std::string endpoint_text(const Service& service) {
  if (service.port == 0) return service.address.empty() ? "" : " at " + printable(service.address);
  if (service.address.empty()) return fmt::format(" on port {}", service.port);
  return " at " + printable(host_and_port(service.address, service.port));
}

std::string outdated_text(const status::Outdated& outdated) {
  const auto fields = outdated.fields.empty() ? "the settings of a check or proxy"
                                              : printable(fmt::to_string(fmt::join(outdated.fields, ", ")));
  return fmt::format("it differs from the input in {}; `consul-sync plan` shows how", fields);
}

}  // namespace

std::string cause_with_advice(const status::Cause& cause, const Service& service) {
  using enum status::Cause::Kind;
  switch (cause.kind) {
    case not_registered:
      return cause.message + (cause.other_owner.empty() ? "; `consul-sync apply` registers it"
                                                        : "; to see it, give that owner as --owner");
    case maintenance:
      return fmt::format("{}; `consul-sync maint disable {}` ends it", cause.message,
                         printable(service.name));
    case node_maintenance:
      return cause.message + "; `consul maint -disable` ends it";
    case not_in_catalog:
    case catalog_behind:
      return cause.message +
             "; if this lasts, see the agent's log. The agent may have lost its servers. Or the token that "
             "registered the service may have been deleted, which `consul-sync apply --force` repairs";
    default:
      return with_advice(cause.message, cause.remedy);
  }
}

std::vector<std::string> remarks_on(const Finding& finding) {
  if (!finding.mismatch) return {};
  const Overloaded text{
      [](status::Undeclared) { return std::string{"no input declares it, so apply would remove it"}; },
      [](const status::UpdateBlocked& blocked) {
        return "it cannot be updated: " + with_advice(blocked.conflict);
      },
      [](const status::Outdated& outdated) { return outdated_text(outdated); }};
  return {std::visit(text, *finding.mismatch)};
}

std::string causes_text(const Finding& finding) {
  std::string out;
  for (const auto& cause : finding.causes) {
    out += fmt::format("    - {}\n{}", cause_with_advice(cause, finding.service),
                       quoted_lines(cause.output, "      | "));
  }
  return out;
}

std::string status_text(const status::Findings& findings, Style style) {
  if (findings.empty()) return "No services.\n";
  std::string out;
  const Owner* owner = nullptr;
  for (const auto& finding : findings) {
    if (owner == nullptr || *owner != finding.owner) {
      out += fmt::format("{}Owner {}\n", owner == nullptr ? "" : "\n",
                         style.paint(Colour::bold, printable(finding.owner)));
    }
    owner = &finding.owner;
    out += fmt::format("  {}  {}{}{}\n", state_text(finding.state(), style), describe(finding.service),
                       endpoint_text(finding.service),
                       finding.health ? fmt::format(", {}", consul_sync::to_word(*finding.health)) : "");
    out += causes_text(finding);
    for (const auto& remark : remarks_on(finding)) out += fmt::format("    # {}\n", remark);
  }
  const auto count = [&](Finding::State state) {
    return static_cast<std::size_t>(std::ranges::count(findings, state, &Finding::state));
  };
  return out + fmt::format("\n{}: {} serving{}{}.\n", counted(findings.size(), "service"),
                           count(Finding::State::serving),
                           and_also(count(Finding::State::unconfirmed), "unconfirmed"),
                           and_also(count(Finding::State::not_serving), "not serving"));
}

}  // namespace consul_sync::cli
