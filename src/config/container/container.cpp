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

/// Reads one inspect reply. A field that is missing or null has its default, because engines leave out what
/// is empty. The first field of the wrong type is the error.
class InspectReader {
 public:
  hcl::Outcome<Container> read(const hcl::Data& root) && {
    container_.range = root.range;
    container_.id = text(root, "Id");
    container_.name = text(root, "Name");
    if (container_.name.starts_with('/')) container_.name.erase(0, 1);
    if (container_.name.empty() || root.find("Config") == nullptr || root.find("State") == nullptr)
      refuse(root.range, R"(a container needs the keys "Name", "Config" and "State")");

    read_state(object(root, "State"));
    read_config(object(root, "Config"));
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
    const bool is_running = flag(state, "Running") && !flag(state, "Restarting");
    container_.state = is_running ? running : stopped;
    if (flag(state, "Paused")) container_.state = paused;
    container_.exit_code = number(state, "ExitCode").value_or(0);
    container_.started_at = text(state, "StartedAt");

    const auto& health = object(state, "Health");
    auto status = text(health, "Status");
    // Podman gives an empty status to a container with no HEALTHCHECK.
    if (status.empty() || status == "none") return;
    const auto log = list(health, "Log");
    // When Docker itself restarts, it may call a container that kept running "starting" until its next probe.
    if (status == "starting" && !log.empty() && has_passed_since_start(log.back())) status = "healthy";
    const auto output = log.empty() ? "" : trimmed(text(log.back(), "Output"));
    container_.healthcheck = {status == "healthy" ? Health::passing : Health::critical,
                              fmt::format("{}{}{}", status, output.empty() ? "" : ": ", output)};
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
      if (const auto port = read_port(member.key)) container_.exposed.insert(*port);
    }
  }

  void read_networking(const hcl::Data& settings) {
    for (const auto& [name, range, value] : object(settings, "Networks").members()) {
      container_.networks[std::string{name}] = {std::string{text(value, "IPAddress")},
                                                std::string{text(value, "GlobalIPv6Address")}};
    }
    for (const auto& [key, range, value] : object(settings, "Ports").members()) {
      const auto port = read_port(key);
      if (!port) continue;
      auto& bindings = container_.published[*port];
      for (const auto& binding : as(DataKind::list, &value, key).items) {
        if (const auto host_port = parse_port(text(binding, "HostPort")))
          bindings.push_back({std::string{text(binding, "HostIp")}, *host_port});
      }
    }
  }

  /// An image may expose a range or port 0, which no service can use.
  static std::optional<Port> read_port(std::string_view key) {
    const auto parts = split(key, '/');
    const auto number = parse_port(parts.front());
    const auto* protocol = std::ranges::find(protocol_words, parts.size() > 1 ? lowercase(parts[1]) : "tcp");
    if (!number || protocol == protocol_words.end()) return {};
    return Port{*number, static_cast<Port::Protocol>(protocol - protocol_words.begin())};
  }

  Container container_;
  std::optional<hcl::Diagnostic> error_;
};

}  // namespace

std::string Port::str() const {
  return fmt::format("{}/{}", number, protocol_words.at(static_cast<std::size_t>(protocol)));
}

std::optional<std::string> Container::network_holder() const {
  constexpr std::string_view prefix = "container:";
  if (!network_mode.starts_with(prefix)) return {};
  return network_mode.substr(prefix.size());
}

bool is_inspect_output(const hcl::Data& value) {
  const auto& first = value.items.empty() ? value : value.items.front();
  return first.find("Id") != nullptr && first.find("Config") != nullptr && first.find("State") != nullptr;
}

hcl::Outcome<Container> read_container(const hcl::Data& inspected) { return InspectReader{}.read(inspected); }

}  // namespace consul_sync::container
