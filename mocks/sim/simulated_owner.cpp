#include "sim/simulated_owner.h"

#include <algorithm>
#include <utility>

#include "sim/deadlines.h"

namespace consul_sync::mocks {

SimulatedOwner::SimulatedOwner(std::string name, Environment& environment)
    : environment_(environment),
      declarations_(std::move(name)),
      token_(environment.create_token(Secret{"of " + declarations_.owner()})),
      settings_{declarations_.owner()} {}

void SimulatedOwner::start(const step::Start& settings) {
  process_ = std::make_unique<Process>(environment_, declarations_, settings, token_);
  settings_ = settings;
  restored_ = retired_ = false;
  refused_.clear();
}

void SimulatedOwner::retire() {
  if (process_) process_->crash();
  stopping_.clear();
  commands_.clear();
  retired_ = true;
}

void SimulatedOwner::stop(Duration in) {
  if (process() == nullptr) return;
  process_->stop(in);
  stopping_.push_back(std::move(process_));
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
  stopping_.clear();
  if (process() == nullptr) start(step::Start{settings_});
  process_->lag({}, 0);
  process_->stall_probes({});
  replace_deleted_tokens();
  // A workload that has only ever been refused holds back the removal of leftovers.
  for (const auto& workload : std::exchange(refused_, {})) {
    if (!declarations_.workloads().contains(workload)) remove(workload, false);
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
  const bool was_known = process() != nullptr && process_->checker().was_told_of(workload);
  const bool acceptable = declarations_.is_acceptable(workload, services);
  for (const auto& service : services) {
    for (const auto& check : service.checks) {
      if (!check.id.empty())
        environment_.disturbances.check_id_used(check.id, declarations_.id_of(workload, service));
    }
  }
  // A process can refuse a clash only with a workload that it has been told of.
  if (is_restored() || (process() != nullptr && acceptable)) tell(workload, services, acceptable);
  if (!acceptable) return;
  const auto dropped = declarations_.declare(workload, services, environment_.next_event());
  if (was_known) process_->checker().told_of_drop(dropped);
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

void SimulatedOwner::remove(const std::string& workload, bool now) {
  const auto dropped = declarations_.declare(workload, {}, environment_.next_event());
  if (process() == nullptr) return;
  auto& registrar = process_->registrar();
  auto& checker = process_->checker();
  now ? registrar.remove_now(workload) : registrar.remove(workload);
  if (checker.was_told_of(workload)) checker.told_of_drop(dropped);
  if (now) checker.told_to_remove_now(workload, dropped);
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
  for (const auto& stopping : stopping_) stopping->checker().operator_ended_maintenance(id);
  for (const auto& command : commands_) command->checker().operator_ended_maintenance(id);
}

void SimulatedOwner::tick(std::size_t index, int calls) {
  const auto unfinished = process() != nullptr ? process_->unfinished() : 0;
  if (index < unfinished) {
    process_->move_on(index, calls);
  } else if (index - unfinished < commands_.size()) {
    commands_[index - unfinished]->move_on(calls);
    forget_finished_commands();
  } else if (const auto rest = index - unfinished - commands_.size(); rest < stopping_.size()) {
    auto& stopping = *stopping_[rest];
    stopping.unfinished() > 0 ? stopping.move_on(0, calls) : stopping.take_request();
  } else if (process() != nullptr) {
    process_->take_request();
  }
}

bool SimulatedOwner::work() {
  // Two processes of one owner may undo each other's writes.
  if (stopping_.size() + (process() != nullptr ? 1 : 0) > 1)
    environment_.disturbances.add(environment_.now());
  bool worked = process_ && process_->work();
  for (const auto& stopping : stopping_) worked |= stopping->work();
  std::erase_if(stopping_, [](const auto& stopping) { return !stopping->is_alive(); });
  for (const auto& command : commands_) worked |= command->move_on(Request::all_calls);
  forget_finished_commands();
  return worked;
}

TimePoint SimulatedOwner::next_due() const {
  auto due = process_ ? process_->next_due() : TimePoint::max();
  for (const auto& stopping : stopping_) due = std::min(due, stopping->next_due());
  for (const auto& command : commands_) due = std::min(due, command->next_due());
  return due;
}

void SimulatedOwner::expect_on_time() const {
  if (stopping_.size() + (process() != nullptr ? 1 : 0) != 1) return;
  expect_deadlines_met(stopping_.empty() ? *process_ : *stopping_.front(), environment_);
}

}  // namespace consul_sync::mocks
