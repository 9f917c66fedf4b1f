#include "config/input/lint.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "config/jobspec/scanning.h"

namespace consul_sync::input {
namespace {

/// Whether the text contains `${...}`. The other warnings skip such text: in a job its final value is not
/// known, and in a definition `lint_references` reports it.
bool has_reference(std::string_view text) {
  const auto start = text.find("${");
  return start != text.npos && text.find('}', start) != text.npos;
}

bool is_dns_label(std::string_view name) {
  constexpr std::size_t longest = 63;
  return name.size() <= longest &&
         std::ranges::all_of(name, [](char c) { return jobspec::is_ascii_alphanumeric(c) || c == '-'; });
}

void lint_address(const std::string& address, hcl::Range where, hcl::Diagnostics& diagnostics) {
  if (has_reference(address)) return;
  const auto parsed = parse_host_port(address);
  if (address.find("://") != std::string::npos) {
    diagnostics.add(hcl::warning(where,
                                 "this address is a URL, and clients will take all of it for a host name",
                                 "give only the host here, and the port in port"));
  } else if (parsed ? parsed->port.has_value() : !address.starts_with('[')) {
    diagnostics.add(
        hcl::warning(where,
                     fmt::format("the address {} has a port, and clients will take all of it for a host name",
                                 in_quotes(address)),
                     "give only the host here, and the port in port"));
  }
}

void lint_url(std::string_view url, hcl::Range where, hcl::Diagnostics& diagnostics) {
  const auto lower = lowercase(url);
  if (has_reference(url) || lower.starts_with("http://") || lower.starts_with("https://")) return;
  diagnostics.add(hcl::warning(where, "this check always fails, because its URL has no http or https scheme",
                               "start the URL with http:// or https://"));
}

void lint_host_and_port(std::string_view target, hcl::Range where, hcl::Diagnostics& diagnostics) {
  if (has_reference(target)) return;
  if (target.find("://") != target.npos) {
    return diagnostics.add(hcl::warning(where, "this check always fails, because its target is a URL",
                                        "write host:port, with no scheme"));
  }
  // A gRPC target may go on with a service's name, as in host:port/name.
  target = target.substr(0, target.find('/'));
  const auto parsed = parse_host_port(target);
  // The agent also accepts a name from /etc/services, as in localhost:ssh.
  const auto port = target.substr(target.rfind(':') + 1);
  const bool has_port =
      parsed ? parsed->port.has_value() : !port.empty() && jobspec::is_ascii_letter(port.front());
  if (has_port) return;
  diagnostics.add(hcl::warning(
      where,
      fmt::format("this check always fails, because its target {} has no valid port", in_quotes(target)),
      "write host:port, or [address]:port for IPv6"));
}

/// In these values, `${...}` may be meant for a shell, for a proxy or for a person.
bool may_hold_references(std::string_view key) {
  const auto name = lowercase(key);
  return name.ends_with("args") || name == "config" || name == "arguments" || name == "notes";
}

/// The message does not quote the value, which may be a token.
hcl::Diagnostic unfilled_reference(hcl::Range where, fields::Guesses guesses) {
  return fields::guess(guesses, where,
                       "nothing fills in ${...} in a definition, so Consul would get it as plain text",
                       "write the value itself, or render this template before it is used");
}

bool has_reference_in_target(const Check& check) {
  return std::visit(
      [](const auto& probe) {
        if constexpr (requires { probe.url; }) return has_reference(probe.url);
        if constexpr (requires { probe.target; }) return has_reference(probe.target);
        return false;
      },
      check.probe);
}

void find_unfilled(const Service& service, const fields::ServiceRanges& ranges,
                   std::vector<hcl::Range>& found) {
  using Field = Violation::Field;
  if (has_reference(service.name)) found.push_back(ranges.find(Field::name));
  if (has_reference(service.address + service.socket_path)) found.push_back(ranges.find(Field::address));
  for (const auto& [tag, tagged] : service.tagged_addresses) {
    if (has_reference(tagged.address)) found.push_back(ranges.find(Field::tagged_addresses));
  }
  if (service.node && (has_reference(service.node->name.str()) || has_reference(service.node->address)))
    found.push_back(ranges.find(Field::node));
  for (std::size_t i = 0; i < std::min(service.checks.size(), ranges.checks.size()); ++i) {
    if (has_reference_in_target(service.checks[i])) found.push_back(ranges.checks[i].target);
  }
  if (service.sidecar && ranges.sidecar) find_unfilled(*service.sidecar, *ranges.sidecar, found);
}

void lint_references_in(const hcl::Data& data, hcl::Diagnostics& diagnostics) {
  if (data.kind == hcl::Data::Kind::string && has_reference(data.text)) {
    diagnostics.add(unfilled_reference(data.range, fields::Guesses::warn));
  }
  for (const auto& item : data.items) lint_references_in(item, diagnostics);
  for (const auto& member : data.members()) {
    if (!may_hold_references(member.key)) lint_references_in(member.value, diagnostics);
  }
}

}  // namespace

void lint_service(const Service& service, const fields::ServiceRanges& ranges,
                  hcl::Diagnostics& diagnostics) {
  using Field = Violation::Field;
  if (!is_dns_label(service.name) && !has_reference(service.name)) {
    diagnostics.add(hcl::warning(ranges.find(Field::name),
                                 fmt::format("DNS cannot answer for the name {}", in_quotes(service.name)),
                                 "use at most 63 ASCII letters, digits and dashes"));
  }
  // The model has already refused an address in brackets.
  if (!service.address.starts_with('['))
    lint_address(service.address, ranges.find(Field::address), diagnostics);
  for (const auto& [tag, tagged] : service.tagged_addresses) {
    const auto key = ranges.keys.find({Field::tagged_addresses, tag});
    // The model has already checked the addresses whose tag asks for an IP.
    if (key != ranges.keys.end() && !tag.ends_with("_ipv4") && !tag.ends_with("_ipv6"))
      lint_address(tagged.address, key->second, diagnostics);
  }
  // The checks that Nomad adds to a sidecar have no ranges.
  for (std::size_t i = 0; i < std::min(service.checks.size(), ranges.checks.size()); ++i)
    lint_check(service.checks[i], ranges.checks[i], diagnostics);
  if (service.sidecar && ranges.sidecar) lint_service(*service.sidecar, *ranges.sidecar, diagnostics);
}

void lint_check(const Check& check, const fields::CheckRanges& ranges, hcl::Diagnostics& diagnostics) {
  std::visit(Overloaded{
                 [&](const HttpProbe& probe) { lint_url(probe.url, ranges.target, diagnostics); },
                 [&](const auto& probe) {
                   if constexpr (requires { probe.target; })
                     lint_host_and_port(probe.target, ranges.target, diagnostics);
                 },
             },
             check.probe);
}

void lint_references(const hcl::Data& root, hcl::Diagnostics& diagnostics) {
  for (const auto& member : root.members()) {
    if (definition::holds_definitions(member.key)) lint_references_in(member.value, diagnostics);
  }
}

void report_unfilled_references(const definition::Contents& contents, fields::Guesses guesses,
                                hcl::Diagnostics& diagnostics) {
  std::vector<hcl::Range> found;
  for (std::size_t i = 0; i < contents.ranges.size(); ++i) {
    if (contents.ranges[i]) find_unfilled(contents.workload.services[i], *contents.ranges[i], found);
  }
  for (const auto& each : contents.top_level_checks) {
    if (has_reference_in_target(each.check)) found.push_back(each.ranges.target);
  }
  for (const auto where : found) diagnostics.add(unfilled_reference(where, guesses));
}

}  // namespace consul_sync::input
