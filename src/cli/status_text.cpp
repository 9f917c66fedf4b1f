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

/// An input's error has several lines.
std::string indent_later_lines(std::string_view text) {
  std::string out;
  for (const char c : text) out += c == '\n' ? "\n      " : std::string{c};
  return out;
}

std::string state_text(Finding::State state, Style style) {
  if (state == Finding::State::serving) return style.paint(Colour::green, "serving    ");
  if (state == Finding::State::unconfirmed) return style.paint(Colour::yellow, "unconfirmed");
  return style.paint(Colour::red, "not serving");
}

std::string endpoint_text(const Service& service) {
  const auto& address = service.address.empty() && service.node ? service.node->address : service.address;
  if (service.port == 0) return address.empty() ? "" : " at " + printable(address);
  if (address.empty()) return fmt::format(" on port {}", service.port);
  return " at " + printable(host_and_port(address, service.port));
}

std::string outdated_text(const status::Outdated& outdated) {
  const auto fields = outdated.fields.empty() ? "the settings of a check or proxy"
                                              : printable(fmt::to_string(fmt::join(outdated.fields, ", ")));
  return fmt::format("it differs from the input in {}; `consul-sync plan` shows how", fields);
}

/// The cure for a conflict with another owner removes that owner's other services, so `status` does not offer
/// it.
std::string with_safe_advice(const std::string& message, Remedy remedy) {
  if (remedy != Remedy::adopt_from) return with_advice(message, remedy);
  return message + "; give one of the two services another ID, or have its owner remove it";
}

std::string mismatch_text(const status::Mismatch& mismatch) {
  const Overloaded text{
      [](status::Undeclared) { return std::string{"no input declares it, so apply would remove it"}; },
      [](const status::UpdateBlocked& blocked) {
        return "it cannot be updated: " + with_safe_advice(blocked.conflict.message, blocked.conflict.remedy);
      },
      [](const status::Outdated& outdated) { return outdated_text(outdated); }};
  return std::visit(text, mismatch);
}

std::string owner_heading(const Owner& owner, Style style) {
  return owner.empty() ? "No owner" : "Owner " + style.paint(Colour::bold, printable(owner));
}

}  // namespace

std::string cause_with_advice(const status::Cause& cause, const Service& service) {
  using enum status::Cause::Kind;
  switch (cause.kind) {
    case not_registered:
      return cause.message + (cause.other_owner.empty()
                                  ? "; if `run` follows this input, its log and its /status page say why, "
                                    "and otherwise `consul-sync apply` registers it"
                                  : "; to see it, give that owner as --owner");
    case maintenance:
      return fmt::format("{}; `consul-sync maint disable {}{}` ends it", cause.message,
                         printable(container_of(service).empty() ? service.name : container_of(service)),
                         service.node ? " --catalog" : "");
    case stopped:
      return fmt::format("{}; start it again, or remove it with `consul-sync purge --id {} --yes`",
                         cause.message, in_quotes(service.id.str()));
    case node_maintenance:
      return cause.message + "; `consul maint -disable` on that node ends it";
    case not_in_catalog:
    case catalog_behind:
      return cause.message +
             "; if this lasts, see the agent's log. The agent may have lost its servers. Or the token that "
             "registered the service may have been deleted, which `consul-sync apply --force` repairs";
    default:
      return with_safe_advice(cause.message, cause.remedy);
  }
}

std::vector<std::string> remarks_on(const Finding& finding) {
  std::vector<std::string> remarks;
  remarks.reserve(finding.warnings.size() + 1);
  for (const auto& warning : finding.warnings) {
    remarks.push_back(
        fmt::format("{}{}; DNS still returns the service, but a query for passing instances does not",
                    warning.message, output_excerpt(warning.output)));
  }
  if (finding.owner.empty() && finding.health) {
    remarks.emplace_back(
        "consul-sync does not manage this service; if you declare one of this name, give its file or "
        "directory to see what became of it");
  }
  if (finding.prober == status::Finding::Prober::esm) remarks.emplace_back("consul-esm probes its checks");
  remarks.insert(remarks.end(), finding.disputes.begin(), finding.disputes.end());
  if (finding.mismatch) remarks.push_back(mismatch_text(*finding.mismatch));
  return remarks;
}

std::string causes_text(const std::vector<status::Cause>& causes, const Service& service) {
  std::string out;
  for (const auto& cause : causes) {
    out += fmt::format("    - {}\n{}", indent_later_lines(cause_with_advice(cause, service)),
                       quoted_lines(cause.output, "      | "));
  }
  return out;
}

std::string node_text(const Finding& finding) {
  return finding.node.empty() ? "" : " on node " + printable(finding.node);
}

std::string totals_text(const status::Findings& findings) {
  const auto count = [&](Finding::State state) {
    return static_cast<std::size_t>(std::ranges::count(findings, state, &Finding::state));
  };
  const auto bad_inputs = static_cast<std::size_t>(std::ranges::count_if(findings, &Finding::is_bad_input));
  return fmt::format("{}: {} serving{}{}{}", counted(findings.size() - bad_inputs, "service"),
                     count(Finding::State::serving),
                     and_also(count(Finding::State::unconfirmed), "unconfirmed"),
                     and_also(count(Finding::State::not_serving) - bad_inputs, "not serving"),
                     bad_inputs > 0 ? "; " + counted(bad_inputs, "bad input") : "");
}

std::string status_text(const status::Findings& findings, Style style) {
  if (findings.empty()) return "No services.\n";
  std::string out;
  const Owner* owner = nullptr;
  for (const auto& finding : findings) {
    if (owner == nullptr || *owner != finding.owner) {
      out += fmt::format("{}{}\n", owner == nullptr ? "" : "\n", owner_heading(finding.owner, style));
    }
    owner = &finding.owner;
    out += fmt::format("  {}  {}{}{}{}\n", state_text(finding.state(), style), describe(finding.service),
                       node_text(finding), endpoint_text(finding.service),
                       finding.health ? fmt::format(", {}", consul_sync::to_word(*finding.health)) : "");
    out += causes_text(finding.causes, finding.service);
    for (const auto& role : finding.roles) {
      out += fmt::format("    role {}: {}{}{}\n", printable(role.name), role.held ? "held" : "not held",
                         role.last_result.empty() ? "" : "; last result: ", printable(role.last_result));
    }
    for (const auto& remark : remarks_on(finding)) out += fmt::format("    # {}\n", remark);
  }
  return out + fmt::format("\n{}.\n", totals_text(findings));
}

}  // namespace consul_sync::cli
