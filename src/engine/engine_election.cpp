// The part of the engine that works with the owner's other processes, where the target elects a writer.

#include <utility>

#include "engine/engine.h"
#include "engine/events.h"
#include "model/reports.h"
#include "plan/external_nodes.h"

namespace consul_sync {

void Engine::set_writer(const std::optional<std::string>& session, WriterStatus status) {
  writer_ = std::move(status);
  if (std::exchange(writer_session_, session) == session) return;
  // Another process may have been the writer, even between two sessions of ours.
  duty_ = session ? Duty::taking_over : Duty::standby;
  if (session) lists_.request(Urgency::before_writes);
}

WriterNote Engine::note_as_writer(const StandbyReport& standby, TimePoint now) {
  advance_to(now);
  for (const auto& verdict : opinion_.hear_standby(standby, now)) queue_report(verdict);
  announce_disputes();
  // If both processes now have the same inputs, no newer ones are left to protect.
  if (standby.note && standby.note->inputs == takeover_.inputs() && takeover_.release())
    lists_.request(Urgency::soon);
  return {takeover_.inputs(), opinion_.findings()};
}

StandbyNote Engine::note_as_standby(const std::optional<WriterNote>& writer, TimePoint now) {
  advance_to(now);
  if (writer && takeover_.hear_writer(writer->inputs)) lists_.request(Urgency::soon);
  auto results = opinion_.hear_writer(writer.value_or(WriterNote{}).checks, now);
  announce_disputes();
  return {takeover_.inputs(), std::move(results)};
}

std::optional<WriterStatus> Engine::writer() const {
  if (!traits_.elects_writer) return {};
  auto status = writer_;
  status.disputed_checks = opinion_.disputed();
  status.disputed_services.assign(takeover_.disputed().begin(), takeover_.disputed().end());
  return status;
}

bool Engine::takes_results_for(const ServiceId& id) const {
  const auto* declared = find_holder(desired_.services(), id);
  if (declared == nullptr) return true;
  // Our probes say nothing about a service that another writer has moved.
  const auto* held = takeover_.disputed().contains(id) ? cache_.observed().find(id) : nullptr;
  if (held != nullptr && !same_endpoint(*held, declared->service)) return false;
  return !is_left_to_esm(declared->service, cache_.observed());
}

void Engine::queue_report(const SecondOpinion::Verdict& verdict) {
  const auto declared = desired_.find_check(verdict.service, verdict.check);
  if (!declared || !verdict.health) return reporter_.withdraw(verdict.check);
  // Nearly every result repeats the last. It is not sent, unless something else may yet change the check.
  const auto* stored = cache_.observed().find_check(verdict.check);
  const bool is_settled = duty_ == Duty::writer && stored != nullptr &&
                          records_.at(verdict.service).is_written() &&
                          !reporter_.has_report_on(verdict.check);
  if (is_settled && !is_news_to_catalog(*stored, *verdict.health, verdict.output))
    return cache_.record_report(verdict.check, *verdict.health, verdict.output);
  reporter_.add({verdict.check, verdict.service, *verdict.health, verdict.output,
                 report_lifetime(*declared->check, *declared->part).value()});
}

void Engine::announce_disputes() {
  for (const auto& [dispute, output] : opinion_.take_new_disputes()) {
    if (const auto* subject = find_holder(desired_.services(), dispute.service))
      events_.push_back(events::check_disputed(*subject, dispute, output));
  }
}

void Engine::review_as_standby() {
  if (takeover_.review() && !takeover_.disputed().empty())
    events_.push_back(events::inputs_differ(takeover_.disputed()));
  if (duty_ != Duty::taking_over || lists_.is_requested_before_writes()) return;
  duty_ = Duty::writer;
  takeover_.took_over();
}

bool Engine::is_held_back(const ServiceId& id, const Action& action) {
  if (!takeover_.disputed().contains(id) || !undoes_other_writer(action, context_)) return false;
  service_failed(id, events::held_back(subject_of(id)));
  return true;
}

}  // namespace consul_sync
