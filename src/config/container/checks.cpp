#include "config/container/checks.h"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/duration.h"
#include "base/host_port.h"
#include "base/text.h"
#include "config/container/check_names.h"
#include "model/words.h"

namespace consul_sync::container {
namespace {

/// Returns the keys of each group, by the names of their settings.
std::map<int, Keys> check_groups(const Keys& keys, hcl::Diagnostics& found) {
  std::map<int, Keys> groups;
  for (const auto& [name, key] : keys) {
    const auto not_a_setting = hcl::cite(key.setting->name) + " is not a setting of a check";
    if (const auto parsed = parse_check_key(name)) {
      groups[parsed->group][parsed->setting] = key;
    } else if (const auto meant = meant_check_key(name)) {
      found.add(
          hcl::error(key.setting->range, not_a_setting, fmt::format("did you mean {}?", hcl::cite(*meant))));
    } else if (name.starts_with("check_")) {
      found.add(hcl::warning(key.setting->range, not_a_setting + ", and has no effect"));
    }
  }
  return groups;
}

/// Returns `X-Forwarded-Proto` for `x_forwarded_proto`. The agent recognises `Host` only in that form.
std::string header_name(std::string_view in_key) {
  std::string name{in_key};
  std::ranges::replace(name, '_', '-');
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (at == 0 || name[at - 1] == '-')
      name[at] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[at])));
  }
  return name;
}

/// Reads the checks of one group. It goes on after an error, and keeps the first.
class CheckGroupReader {
 public:
  CheckGroupReader(int number, const Keys& keys, const CheckedPort& checked, const Settings& settings)
      : number_(number),
        keys_(keys),
        checked_(checked),
        settings_(settings),
        endpoint_(checked.endpoints.at(checked.port)) {}

  hcl::Outcome<std::vector<Check>> read() && {
    read_port();
    const auto target = endpoint_.target();
    const ProbeTls tls{.skip_verify = is_on("tls_skip_verify")};
    if (is_set("http")) {
      add("HTTP", HttpProbe{.url = "http://" + target + path("http"),
                            .method = method("http_method"),
                            .headers = headers()});
    }
    if (is_set("https")) {
      add("HTTPS", HttpProbe{.url = "https://" + target + path("https"),
                             .method = method("https_method"),
                             .headers = headers(),
                             .tls = tls});
    }
    if (is_on("tcp")) add("TCP", TcpProbe{target});
    if (is_on("grpc")) {
      const bool use_tls = is_on("grpc_use_tls");
      add("gRPC", GrpcProbe{target, use_tls, use_tls ? tls : ProbeTls{}});
    }
    if (const auto ttl = duration("ttl")) add("TTL", TtlProbe{*ttl});
    if (endpoint_.port == 0) {
      for (const auto* kind : {"http", "https", "tcp", "grpc"}) {
        if (is_on(kind)) refuse(kind, "needs SERVICE_CHECK_PORT, because the service has no port");
      }
    }
    read_commands();
    if (error_) return tl::unexpected{std::move(*error_)};
    return std::move(checks_);
  }

  /// The check starts as passing, so that it never delays the traffic of a container that is running.
  hcl::Outcome<std::vector<Check>> read_default() && {
    if (read_switch(keys_, "tcp") == false) return {};
    add("TCP", TcpProbe{endpoint_.target()});
    if (error_) return tl::unexpected{std::move(*error_)};
    if (auto& status = checks_.front().initial_status; !status) status = Health::passing;
    return std::move(checks_);
  }

 private:
  [[nodiscard]] bool is_on(std::string_view key) const { return read_switch(keys_, key) == true; }
  [[nodiscard]] bool is_set(std::string_view key) const { return find_set(keys_, key) != nullptr; }
  [[nodiscard]] std::string text(std::string_view key) const {
    return is_set(key) ? find_set(keys_, key)->text() : "";
  }

  void refuse(std::string_view key, std::string_view what) {
    if (!error_) error_ = bad_key(*find_set(keys_, key)->setting, what).value();
  }

  void add(std::string_view kind, Probe probe) {
    Check check{
        .name = number_ == 1 ? fmt::format("{} check", kind) : fmt::format("{} check {}", kind, number_),
        .probe = std::move(probe),
        .deregister_critical_after = duration("deregister_after").value_or(Duration{})};
    if (!std::holds_alternative<TtlProbe>(check.probe)) {
      check.interval = duration("interval").value_or(std::chrono::seconds{10});
      check.timeout = duration("timeout").value_or(Duration{});
    }
    if (is_set("initial_status")) {
      check.initial_status = from_word<Health>(text("initial_status"));
      if (!check.initial_status) refuse("initial_status", "must be passing, warning or critical");
    }
    checks_.push_back(std::move(check));
  }

  void read_port() {
    if (!is_set("port")) return;
    const auto found = checked_.endpoints.find({parse_port(text("port")).value_or(0)});
    if (found == checked_.endpoints.end() || found->second.port == 0)
      return refuse("port", "must be a TCP port of the container that the agent can reach");
    endpoint_ = found->second;
  }

  /// Text that does not start with a slash could extend the host or the port, as `@example.org` would.
  std::string path(std::string_view key) {
    auto given = text(key);
    if (!given.starts_with('/') || !is_printable(given)) refuse(key, "must be a path that starts with /");
    return given;
  }

  std::string method(std::string_view key) {
    auto given = text(key);
    if (!RE2::FullMatch(given, "[A-Za-z]*")) refuse(key, "must be an HTTP method, such as HEAD");
    return given;
  }

  decltype(HttpProbe::headers) headers() {
    decltype(HttpProbe::headers) all;
    for (const auto& [setting, key] : keys_) {
      if (!setting.starts_with(header_prefix) || key.text().empty()) continue;
      const auto name = header_name(setting.substr(header_prefix.size()));
      if (!RE2::FullMatch(name, "[A-Za-z0-9-]+") || !is_printable(key.text()))
        refuse(setting, "must end in a header's name, and have a value of one line");
      all[name] = {key.text()};
    }
    return all;
  }

  std::optional<Duration> duration(std::string_view key) {
    if (!is_set(key)) return {};
    const auto parsed = parse_duration(text(key));
    if (parsed <= Duration::zero()) refuse(key, "must be a duration above zero, such as 10s");
    return parsed;
  }

  void read_commands() {
    for (const auto* key : {"script", "cmd"}) {
      if (is_set(key) && !settings_.allow_scripts) {
        refuse(key, "would run the container's command on the agent's host, which is not allowed" +
                        settings_.script_advice);
      }
    }
    if (is_set("script")) {
      auto script = text("script");
      RE2::GlobalReplace(&script, R"(\$SERVICE_IP)", endpoint_.host);
      RE2::GlobalReplace(&script, R"(\$SERVICE_PORT)", std::to_string(endpoint_.port));
      add("Script", AgentScriptProbe{{"/bin/sh", "-c", std::move(script)}});
    }
    if (is_set("cmd")) {
      add("Command", AgentScriptProbe{{"check-cmd", checked_.container.short_id(),
                                       std::to_string(checked_.port.number), text("cmd")}});
    }
  }

  int number_;
  const Keys& keys_;
  const CheckedPort& checked_;
  const Settings& settings_;
  Endpoint endpoint_;
  std::vector<Check> checks_;
  std::optional<hcl::Diagnostic> error_;
};

}  // namespace

hcl::Outcome<std::vector<Check>> read_checks(const Keys& keys, const CheckedPort& checked,
                                             const Settings& settings, hcl::Diagnostics& found) {
  std::vector<Check> all;
  auto groups = check_groups(keys, found);
  for (const auto& [number, group] : groups) {
    auto checks = CheckGroupReader{number, group, checked, settings}.read();
    if (!checks) return checks;
    all.insert(all.end(), checks->begin(), checks->end());
  }
  if (!all.empty() || !checked.needs_check) return all;
  return CheckGroupReader{1, groups[1], checked, settings}.read_default();
}

}  // namespace consul_sync::container
