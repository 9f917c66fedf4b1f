#include "model/local_probe_rules.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/host_port.h"
#include "base/http_url.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "model/roles.h"
#include "model/words.h"

namespace consul_sync {
namespace {

/// Whether the text may be a method or the name of a header.
bool is_http_token(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view{"!#$%&'*+-.^_`|~"}.find(static_cast<char>(c)) != std::string_view::npos;
  });
}

bool is_host_and_port(std::string_view text) {
  const auto target = parse_host_port(text);
  return target && target->port && !target->host.empty() && is_printable(target->host) &&
         target->host.find_first_of("/?#@ ") == std::string::npos;
}

bool names_files(const ProbeTls& tls) {
  return !tls.ca_file.empty() || !tls.cert_file.empty() || !tls.key_file.empty();
}

std::string fault_of_tls(const ProbeTls& tls) {
  if (!tls.server_name.empty() && !is_reachable_host(tls.server_name))
    return "needs a tls_server_name that is a host name or an IP address, with no port";
  if (tls.cert_file.empty() != tls.key_file.empty())
    return "needs both tls_cert_file and tls_key_file, or neither";
  if (!is_printable(tls.ca_file + tls.cert_file + tls.key_file))
    return "has a control character in the path of a TLS file";
  return "";
}

std::string fault_of_optional_tls(const auto& probe, std::string_view switch_key) {
  if (probe.use_tls) return fault_of_tls(probe.tls);
  return names_files(probe.tls)
             ? fmt::format("has TLS files, and does not use TLS; add {} = true", switch_key)
             : "";
}

std::string fault_of_request(const HttpProbe& probe) {
  if (!HttpUrl::parse(probe.url))
    return "needs a URL of the form http://HOST:PORT/PATH or https://HOST:PORT/PATH";
  if (!is_http_token(probe.method)) return "has a method that is not one word, such as HEAD";
  for (const auto& [name, values] : probe.headers) {
    if (name.empty() || !is_http_token(name))
      return fmt::format("has the invalid header name {}", in_quotes(name));
    if (!std::ranges::all_of(values, is_printable))
      return fmt::format("has a control character in the header {}", in_quotes(name));
  }
  return fault_of_tls(probe.tls);
}

std::string fault_of_role_name(const Service& service, std::size_t index) {
  const auto name = role_name(service, index);
  if (!is_role_name(name))
    return fmt::format("needs a name of at most {} ASCII letters, digits, dots, - and _", longest_role_name);
  for (std::size_t earlier = 0; earlier < index; ++earlier) {
    if (role_name(service, earlier) == name)
      return "has the name of an earlier role; give it another with name";
  }
  return "";
}

}  // namespace

std::string fault_of_local_probe(const Probe& probe) {
  const Overloaded fault{[](const HttpProbe& http) { return fault_of_request(http); },
                         [](const TcpProbe& tcp) -> std::string {
                           return is_host_and_port(tcp.target) ? fault_of_optional_tls(tcp, "tcp_use_tls")
                                                               : "needs a target of the form HOST:PORT";
                         },
                         [](const GrpcProbe& grpc) -> std::string {
                           return is_host_and_port(grpc.target.substr(0, grpc.target.find('/')))
                                      ? fault_of_optional_tls(grpc, "grpc_use_tls")
                                      : "needs a target of the form HOST:PORT or HOST:PORT/SERVICE";
                         },
                         [](const LocalScriptProbe& script) -> std::string {
                           return script.args.empty() ? "needs a command" : "";
                         },
                         [&](const auto&) {
                           return fmt::format("is of the type {}, which only an agent can run",
                                              type_of(probe));
                         }};
  return std::visit(fault, probe);
}

bool has_tls_files(const Probe& probe) {
  return std::visit(
      [](const auto& kind) {
        if constexpr (requires { kind.tls; }) return names_files(kind.tls);
        return false;
      },
      probe);
}

std::string fault_of_role(const Service& service, std::size_t index) {
  const auto& role = service.roles[index];
  if (index == most_roles) return fmt::format("is one too many; a service may have {} roles", most_roles);
  if (service.enable_tag_override || (service.sidecar && service.sidecar->enable_tag_override))
    return "cannot go with enable_tag_override, which lets another tool set the tags";
  if (role.tags.empty() && role.meta.empty() && !role.weights) return "needs tags, meta or weights to give";
  if (!std::holds_alternative<HttpProbe>(role.probe) && !std::holds_alternative<LocalScriptProbe>(role.probe))
    return "needs a URL or a command to probe";
  if (role.interval < shortest_role_interval)
    return "needs an interval of at least " + format_duration(shortest_role_interval);
  if (role.timeout < Duration::zero()) return "has a negative timeout";
  if (role.successes < 1) return "needs successes of at least 1";
  for (const auto& tag : role.tags) {
    if (std::ranges::count(service.tags, tag) > 0) {
      return fmt::format("gives the tag {}, which the service always has, so it could never be withdrawn",
                         in_quotes(tag));
    }
  }
  const auto of_name = fault_of_role_name(service, index);
  return of_name.empty() ? fault_of_local_probe(role.probe) : of_name;
}

}  // namespace consul_sync
