#include "config/container/container.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/scanning.h"
#include "base/signal_names.h"
#include "base/text.h"
#include "config/functions/timestamp.h"

namespace consul_sync::container {
namespace {

using DataKind = hcl::Data::Kind;

constexpr std::array<std::string_view, 3> protocol_words{"tcp", "udp", "sctp"};

/// An engine gives the year 1 for what has not happened yet.
std::optional<WallTime> parse_time(std::string_view text) {
  using namespace std::chrono;
  const auto time = functions::parse_timestamp(text);
  if (!time || time->local < sys_days{1970y / January / 1} || time->local > sys_days{2200y / January / 1})
    return {};
  return time->local - time->zone + floor<milliseconds>(time->fraction);
}

/// Reads one inspect reply. A field that is missing or null has its default, because engines leave out what
/// is empty. The first field of the wrong type is the error.
class InspectReader {
 public:
  explicit InspectReader(std::optional<WallTime> now) : now_(now) {}

  hcl::Outcome<Container> read(const hcl::Data& root) && {
    container_.range = root.range;
    container_.id = text(root, "Id");
    container_.name = text(root, "Name");
    if (container_.name.starts_with('/')) container_.name.erase(0, 1);
    if (container_.name.empty() || root.find("Config") == nullptr || root.find("State") == nullptr)
      refuse(root.range, R"(a container needs the keys "Name", "Config" and "State")");

    read_state(object(root, "State"));
    container_.restarts = number(root, "RestartCount").value_or(0);
    read_health(object(object(root, "State"), "Health"), object(object(root, "Config"), "Healthcheck"));
    read_config(object(root, "Config"));
    container_.asks_to_publish = !object(object(root, "HostConfig"), "PortBindings").members().empty() ||
                                 flag(object(root, "HostConfig"), "PublishAllPorts");
    container_.network_mode = text(object(root, "HostConfig"), "NetworkMode");
    read_networking(object(root, "NetworkSettings"));
    if (error_) return tl::unexpected{std::move(*error_)};
    return std::move(container_);
  }

 private:
  void refuse(hcl::Range range, std::string message) {
    if (!error_) error_ = hcl::error(range, std::move(message));
  }

  const hcl::Data& as(DataKind kind, const hcl::Data* value, std::string_view key) {
    static const hcl::Data nothing;
    if (value == nullptr || value->kind == DataKind::null) return nothing;
    if (value->kind == kind) return *value;
    refuse(value->range, fmt::format("{} must be {}, not {}", hcl::cite(key), hcl::describe(kind),
                                     hcl::describe(value->kind)));
    return nothing;
  }

  const hcl::Data& object(const hcl::Data& parent, std::string_view key) {
    return as(DataKind::object, parent.find(key), key);
  }
  std::span<const hcl::Data> list(const hcl::Data& parent, std::string_view key) {
    return as(DataKind::list, parent.find(key), key).items;
  }
  std::string_view text(const hcl::Data& parent, std::string_view key) {
    return as(DataKind::string, parent.find(key), key).text;
  }
  bool flag(const hcl::Data& parent, std::string_view key) {
    return as(DataKind::boolean, parent.find(key), key).text == "true";
  }
  std::optional<int> number(const hcl::Data& parent, std::string_view key) {
    return parse_number<int>(as(DataKind::number, parent.find(key), key).text);
  }

  void read_state(const hcl::Data& state) {
    using enum Container::State;
    // Docker also sets "Running" for a container that is paused or restarting.
    container_.state = flag(state, "Running") ? running : stopped;
    if (flag(state, "Restarting")) container_.state = restarting;
    if (flag(state, "Paused")) container_.state = paused;
    container_.exit_code = number(state, "ExitCode").value_or(0);
    container_.started_at = text(state, "StartedAt");
    const bool has_ended = container_.state == stopped || container_.state == restarting;
    const auto started = parse_time(container_.started_at);
    const auto until = has_ended ? parse_time(text(state, "FinishedAt")) : now_;
    if (started && until) container_.run_length = std::max<Duration>(*until - *started, {});
  }

  void read_health(const hcl::Data& health, const hcl::Data& config) {
    auto status = text(health, "Status");
    // Podman gives an empty status to a container with no HEALTHCHECK.
    if (status.empty() || status == "none") return;
    const auto log = list(health, "Log");
    // When Docker itself restarts, it may call a container that kept running "starting" until its next probe.
    if (status == "starting" && !log.empty() && has_passed_since_start(log.back())) status = "healthy";
    const auto output = log.empty() ? "" : trimmed(text(log.back(), "Output"));
    container_.healthcheck = {status == "healthy" ? Health::passing : Health::critical,
                              fmt::format("{}{}{}", status, output.empty() ? "" : ": ", output)};
    read_age(*container_.healthcheck, log.empty() ? "" : text(log.back(), "End"), config);
  }

  /// Docker before 23 stops probing after a live restore, and Podman never starts without systemd.
  void read_age(HealthcheckResult& result, std::string_view probed_at, const hcl::Data& config) {
    using namespace std::chrono_literals;
    const auto setting = [&](std::string_view key, Duration by_default) {
      const Duration given{
          parse_number<Duration::rep>(as(DataKind::number, config.find(key), key).text).value_or(0)};
      return given > 0s ? std::min<Duration>(given, std::chrono::years{1}) : by_default;
    };
    result.period =
        std::max(setting("Interval", 30s), setting("StartInterval", 0s)) + setting("Timeout", 30s);
    const auto probed = parse_time(probed_at);
    const auto last_sign = std::max(probed, parse_time(container_.started_at));
    // A container gets no traffic until its first result, so that one is given less time to be late.
    const auto allowed = probed == last_sign ? 2 * result.period + 30s : result.period + 10s;
    result.is_stale = now_ && last_sign && !config.members().empty() && *now_ - *last_sign > allowed;
  }

  /// The log of probes also holds those from before the container's last start.
  bool has_passed_since_start(const hcl::Data& probe) {
    const auto probed = functions::parse_timestamp(text(probe, "Start"));
    const auto started = functions::parse_timestamp(container_.started_at);
    return number(probe, "ExitCode") == 0 && probed && started && probed->is_after(*started);
  }

  void read_config(const hcl::Data& config) {
    container_.image = text(config, "Image");
    if (const auto* signal = config.find("StopSignal"))
      container_.stop_signal = parse_signal(signal->text).value_or(SIGTERM);
    if (const auto seconds = number(config, "StopTimeout"))
      container_.stop_timeout = *seconds < 0 ? Duration::max() : std::chrono::seconds{*seconds};

    for (const auto& [name, range, value] : object(config, "Labels").members()) {
      container_.labels.push_back(
          {std::string{name}, std::string{as(DataKind::string, &value, name).text}, range});
    }
    for (const auto& item : list(config, "Env")) {
      const auto variable = as(DataKind::string, &item, "Env").text;
      if (const auto equals = variable.find('='); equals != variable.npos) {
        container_.environment.push_back(
            {std::string{variable.substr(0, equals)}, std::string{variable.substr(equals + 1)}, item.range});
      }
    }
    for (const auto& member : object(config, "ExposedPorts").members()) {
      if (const auto port = Port::parse(member.key)) container_.exposed.insert(*port);
    }
  }

  void read_networking(const hcl::Data& settings) {
    for (const auto& [name, range, value] : object(settings, "Networks").members()) {
      container_.networks[std::string{name}] = {std::string{text(value, "IPAddress")},
                                                std::string{text(value, "GlobalIPv6Address")}};
    }
    for (const auto& [key, range, value] : object(settings, "Ports").members()) {
      const auto port = Port::parse(key);
      if (!port) continue;
      auto& bindings = container_.published[*port];
      for (const auto& binding : as(DataKind::list, &value, key).items) {
        if (const auto host_port = parse_port(text(binding, "HostPort")))
          bindings.push_back({std::string{text(binding, "HostIp")}, *host_port});
      }
    }
  }

  std::optional<WallTime> now_;
  Container container_;
  std::optional<hcl::Diagnostic> error_;
};

}  // namespace

std::optional<Port> Port::parse(std::string_view text) {
  const auto parts = split(text, '/');
  const auto number = parse_port(parts.front());
  const auto* protocol = std::ranges::find(protocol_words, parts.size() > 1 ? lowercase(parts[1]) : "tcp");
  if (!number || protocol == protocol_words.end()) return {};
  return Port{*number, static_cast<Protocol>(protocol - protocol_words.begin())};
}

std::string Port::str() const {
  return fmt::format("{}/{}", number, protocol_words.at(static_cast<std::size_t>(protocol)));
}

std::optional<std::string> Container::network_holder() const {
  constexpr std::string_view prefix = "container:";
  if (!network_mode.starts_with(prefix)) return {};
  return network_mode.substr(prefix.size());
}

const Setting* Container::find_label(std::string_view label) const {
  const auto found = std::ranges::find(labels, label, &Setting::name);
  return found == labels.end() || found->value.empty() ? nullptr : &*found;
}

bool Container::started_after(const Container& other) const {
  const auto own = parse_time(started_at);
  const auto others = parse_time(other.started_at);
  return own && others && *own > *others;
}

bool is_inspect_output(const hcl::Data& value) {
  const auto& first = value.items.empty() ? value : value.items.front();
  return first.find("Id") != nullptr && first.find("Config") != nullptr && first.find("State") != nullptr;
}

hcl::Outcome<Container> read_container(const hcl::Data& inspected, std::optional<WallTime> now) {
  return InspectReader{now}.read(inspected);
}

}  // namespace consul_sync::container
