#include "sim/host.h"

#include <utility>

namespace consul_sync::mocks {

Host::Host(std::string owner, FakeAgent agent, Moment& moments, std::function<void()> after_call)
    : intent_(std::move(owner)),
      agent_(std::move(agent)),
      moments_(moments),
      after_call_(std::move(after_call)) {}

void Host::start(Duration lease) {
  const Secret token{"of " + intent_.owner()};
  agent_.set_token(token,
                   {.service_prefixes = {{"", Access::write}}, .node = Access::read, .agent = Access::read});
  lease_ = lease;
  if (process_) lost_track_of_.merge(std::set{process_->referee.unfinished()});
  // The jitter's seed is fixed, so that a replay is exact.
  process_ = std::make_unique<Process>(SyncOptions{.owner = intent_.owner(), .lease = lease, .seed = 1},
                                       *this, token);
  alive_ = true;
  restored_ = false;
}

void Host::crash() {
  if (alive_) process_->referee.cancel();
  alive_ = restored_ = false;
}

void Host::restore(const std::string& workload) {
  const auto found = intent_.workloads().find(workload);
  if (alive_ && found != intent_.workloads().end() && !process_->told.contains(workload)) {
    tell(workload, found->second, true);
  }
}

void Host::restored() {
  if (!alive_) return;
  for (const auto& [workload, services] : intent_.workloads()) restore(workload);
  process_->reconciler.restored();
  restored_ = true;
}

void Host::withdraw_refused() {
  for (const auto& workload : std::exchange(process_->refused, {})) {
    if (!intent_.workloads().contains(workload)) remove(workload);
  }
}

void Host::declare(const std::string& workload, const std::vector<ServiceSpec>& services) {
  const bool admitted = intent_.admits(workload, services);
  // A reconciler can refuse a clash only with what it has been told.
  if (restored_ || (alive_ && admitted)) tell(workload, services, admitted);
  if (admitted) intent_.declare(workload, services, ++moments_);
}

void Host::tell(const std::string& workload, const std::vector<ServiceSpec>& services, bool should_accept) {
  const auto result = process_->reconciler.set(to_workload(workload, services));
  if (result.has_value() != should_accept) {
    throw Broken{result ? "a bad workload was accepted"
                        : "a good workload was refused: " + result.error().message};
  }
  (result ? process_->told : process_->refused).insert(workload);
}

void Host::remove(const std::string& workload) {
  if (alive_) process_->reconciler.remove(workload);
  intent_.declare(workload, {}, ++moments_);
}

void Host::drain(const std::string& workload, bool on) {
  if (!alive_) return;
  auto& target = process_->reconciler;
  if (on ? target.enable_maintenance(workload, "draining") : target.disable_maintenance(workload)) {
    process_->referee.drain(workload, on);
  }
}

bool Host::tick() {
  if (!alive_) return false;
  auto& process = *process_;
  if (process.completion) {
    std::exchange(process.completion, {})(agent_.clock().now());
  } else if (process.request) {
    process.completion = (*std::exchange(process.request, {}))(process.referee);
  } else {
    process.request = process.reconciler.next_request(agent_.clock().now());
    if (!process.request) return false;
    process.referee.request_taken();
  }
  return true;
}

}  // namespace consul_sync::mocks
