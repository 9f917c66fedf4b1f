#include "source/exec/exec_source.h"

#include <utility>
#include <variant>

#include "base/host_port.h"

namespace consul_sync::source {
namespace {

/// Returns the host as it is written before a port, with the colon.
std::string before_port(const std::string& host) {
  auto text = host_and_port(host, 0);
  text.pop_back();
  return text;
}

void replace_host(std::string& text, std::size_t at, const std::string& from, const std::string& to) {
  const auto old = before_port(from);
  if (text.compare(at, old.size(), old) == 0) text.replace(at, old.size(), before_port(to));
}

void move_check(Check& check, const std::string& from, const std::string& to) {
  std::visit(
      [&](auto& probe) {
        if constexpr (requires { probe.url; }) replace_host(probe.url, probe.url.find("//") + 2, from, to);
        if constexpr (requires { probe.target; }) replace_host(probe.target, 0, from, to);
      },
      check.probe);
}

void move_generated_checks(input::Loaded& loaded, const std::string& to) {
  const auto from = std::exchange(loaded.probed_node_address, to);
  for (auto& workload : loaded.workloads) {
    for (auto& service : workload.services) {
      if (!service.address.empty() || (service.sidecar && is_loopback(from))) continue;
      for (auto& check : service.checks) move_check(check, from, to);
    }
  }
}

}  // namespace

ExecSource::ExecSource(std::vector<input::Loaded> inputs, std::function<std::string()> find_node_address)
    : inputs_(std::move(inputs)), find_node_address_(std::move(find_node_address)) {}

Wakeup ExecSource::wakeup() const { return {.deadline = is_due_ ? TimePoint::min() : TimePoint::max()}; }

std::optional<SourceUpdate> ExecSource::poll(TimePoint /*now*/) {
  if (!std::exchange(is_due_, false)) return {};
  SourceUpdate update{.complete = true};
  for (auto& loaded : inputs_) {
    if (find_node_address_ && !loaded.probed_node_address.empty())
      move_generated_checks(loaded, find_node_address_());
    // The default owner names the job or the file, so no two inputs have the same.
    update.changed[loaded.default_owner.str()].declaration = declaration_of(loaded);
  }
  return update;
}

}  // namespace consul_sync::source
