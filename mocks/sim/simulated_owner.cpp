#include "sim/simulated_owner.h"

#include <algorithm>
#include <utility>

namespace consul_sync::mocks {

SimulatedOwner::SimulatedOwner(std::string name, Environment& environment)
    : environment_(environment),
      declarations_(std::move(name)),
      token_(environment.create_token(Secret{"of " + declarations_.owner()})) {}

void SimulatedOwner::start(const step::Start& settings) {
  process_ = std::make_unique<Process>(environment_, declarations_, settings, token_);
  restored_ = retired_ = false;
  refused_.clear();
}

void SimulatedOwner::retire() {
  if (process_) process_->crash();
  commands_.clear();
  retired_ = true;
}

void SimulatedOwner::restore(const std::string& workload) {
  const auto found = declarations_.workloads().find(workload);
  if (process() != nullptr && found != declarations_.workloads().end() &&
      !process_->checker().was_told_of(workload)) {
    tell(workload, found->second, true);
  }
}

void SimulatedOwner::restored() {
  if (process() == nullptr) return;
  for (const auto& [workload, services] : declarations_.workloads()) restore(workload);
  process_->registrar().restored();
  restored_ = true;
}

void SimulatedOwner::recover() {
  if (process() == nullptr) {
    start(process_ ? step::Start{process_->settings()} : step::Start{declarations_.owner()});
  }
  process_->lag({}, 0);
  replace_deleted_tokens();
  // A workload that has only ever been refused holds back the removal of leftovers.
  for (const auto& workload : std::exchange(refused_, {})) {
    if (!declarations_.workloads().contains(workload)) remove(workload);
  }
  restored();
}

void SimulatedOwner::replace_deleted_tokens() {
  for (auto [workload, services] : Declarations::Workloads{declarations_.workloads()}) {
    bool replaced = false;
    for (auto& service : services) {
      for (auto* name : {&service.token, &service.sidecar_token}) {
        while (!name->empty() && environment_.is_deleted(service_token(declarations_.owner(), *name))) {
          *name += "-renewed";
          replaced = true;
        }
      }
    }
    if (replaced) declare(workload, services);
  }
}

void SimulatedOwner::create_tokens(const std::vector<ServiceSpec>& services) {
  for (const auto& service : services) {
    for (const auto* name : {&service.token, &service.sidecar_token}) {
      if (!name->empty()) environment_.create_token(service_token(declarations_.owner(), *name));
    }
  }
}

void SimulatedOwner::declare(const std::string& workload, const std::vector<ServiceSpec>& services) {
  create_tokens(services);
  const bool acceptable = declarations_.is_acceptable(workload, services);
  // A process can refuse a clash only with a workload that it has been told of.
  if (is_restored() || (process() != nullptr && acceptable)) tell(workload, services, acceptable);
  if (acceptable) declarations_.declare(workload, services, environment_.next_event());
}

void SimulatedOwner::tell(const std::string& workload, const std::vector<ServiceSpec>& services,
                          bool should_accept) {
  const auto result = process_->registrar().set(to_workload(declarations_.owner(), workload, services));
  if (result.has_value() != should_accept) {
    throw Violation{result ? "a bad workload was accepted"
                           : "a good workload was refused: " + result.error().message};
  }
  if (result) return process_->checker().told_of(workload);
  refused_.insert(workload);
}

void SimulatedOwner::remove(const std::string& workload) {
  if (process() != nullptr) process_->registrar().remove(workload);
  declarations_.declare(workload, {}, environment_.next_event());
}

void SimulatedOwner::drain(const std::string& workload, bool on) {
  if (process() == nullptr) return;
  auto& registrar = process_->registrar();
  const auto accepted =
      on ? registrar.enable_maintenance(workload, "draining") : registrar.disable_maintenance(workload);
  if (accepted) process_->checker().asked_for_maintenance(workload, on);
}

void SimulatedOwner::rotate_token(bool revoke_old) {
  const Secret fresh{fmt::format("of {}, number {}", declarations_.owner(), ++token_generation_)};
  const auto old = std::exchange(token_, environment_.create_token(fresh));
  if (revoke_old) environment_.delete_token(old);
  if (process() != nullptr) process_->use_token(token_);
}

void SimulatedOwner::run_command(const Command& command, int calls) {
  commands_.push_back(std::make_unique<CommandRun>(environment_, declarations_, command, token_));
  commands_.back()->move_on(calls);
  forget_finished_commands();
}

void SimulatedOwner::forget_finished_commands() {
  std::erase_if(commands_, [](const auto& command) { return command->is_finished(); });
}

void SimulatedOwner::operator_ended_maintenance(const ServiceId& id) {
  if (process_) process_->checker().operator_ended_maintenance(id);
  for (const auto& command : commands_) command->checker().operator_ended_maintenance(id);
}

void SimulatedOwner::tick(std::size_t index, int calls) {
  const auto unfinished = process() != nullptr ? process_->unfinished() : 0;
  if (index < unfinished) {
    process_->move_on(index, calls);
  } else if (index - unfinished < commands_.size()) {
    commands_[index - unfinished]->move_on(calls);
    forget_finished_commands();
  } else if (process() != nullptr) {
    process_->take_request();
  }
}

bool SimulatedOwner::work() {
  bool worked = process_ && process_->work();
  for (const auto& command : commands_) worked |= command->move_on(Request::all_calls);
  forget_finished_commands();
  return worked;
}

TimePoint SimulatedOwner::next_due() const {
  auto due = process_ ? process_->next_due() : TimePoint::max();
  for (const auto& command : commands_) due = std::min(due, command->next_due());
  return due;
}

}  // namespace consul_sync::mocks
