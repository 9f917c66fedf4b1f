#include "cli/status_text.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/text.h"
#include "cli/wording.h"
#include "model/describe.h"
#include "model/words.h"

namespace consul_sync::cli {
namespace {

/// Each line of the text after `lead`. A check's output may be a whole web page, so there is a limit.
std::string quoted_lines(std::string_view text, std::string_view lead) {
  constexpr std::size_t most_lines = 6;
  constexpr std::size_t most_bytes = 300;
  std::string out;
  for (std::size_t lines = 0; !text.empty(); ++lines) {
    if (lines == most_lines) return out + fmt::format("{}... (--json has the rest)\n", lead);
    auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    out += fmt::format("{}{}{}\n", lead, printable(line.substr(0, most_bytes)),
                       line.size() > most_bytes ? "..." : "");
  }
  return out;
}

std::string verdict_text(Finding::Verdict verdict, Style style) {
  if (verdict == Finding::Verdict::serving) return style.paint(Colour::green, "serving    ");
  if (verdict == Finding::Verdict::unconfirmed) return style.paint(Colour::yellow, "unconfirmed");
  return style.paint(Colour::red, "not serving");
}

std::string endpoint_text(const Service& service) {
  if (service.port == 0) return service.address.empty() ? "" : " at " + printable(service.address);
  if (service.address.empty()) return fmt::format(" on port {}", service.port);
  return " at " + printable(host_and_port(service.address, service.port));
}

}  // namespace

std::string causes_text(const Finding& finding) {
  std::string out;
  for (const auto& cause : finding.causes)
    out += fmt::format("    - {}\n{}", cause.message, quoted_lines(cause.output, "      | "));
  return out;
}

std::string status_text(const Findings& findings, Style style) {
  if (findings.empty()) return "No services.\n";
  std::string out;
  const Owner* owner = nullptr;
  for (const auto& finding : findings) {
    if (owner == nullptr || *owner != finding.owner) {
      out += fmt::format("{}Owner {}\n", owner == nullptr ? "" : "\n",
                         style.paint(Colour::bold, printable(finding.owner)));
    }
    owner = &finding.owner;
    out += fmt::format("  {}  {}{}{}\n", verdict_text(finding.verdict(), style), describe(finding.service),
                       endpoint_text(finding.service),
                       finding.health ? fmt::format(", {}", consul_sync::to_word(*finding.health)) : "");
    out += causes_text(finding);
    for (const auto& remark : finding.remarks) out += fmt::format("    # {}\n", remark);
  }
  const auto count = [&](Finding::Verdict verdict) {
    return static_cast<std::size_t>(std::ranges::count(findings, verdict, &Finding::verdict));
  };
  return out + fmt::format("\n{}: {} serving{}{}.\n", counted(findings.size(), "service"),
                           count(Finding::Verdict::serving),
                           and_also(count(Finding::Verdict::unconfirmed), "unconfirmed"),
                           and_also(count(Finding::Verdict::not_serving), "not serving"));
}

}  // namespace consul_sync::cli
