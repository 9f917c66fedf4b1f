#include "source/serve/serve_source.h"

#include <chrono>
#include <cstdint>
#include <limits>
#include <list>
#include <string>
#include <utility>

#include <unistd.h>

#include "base/duration.h"
#include "base/line_writer.h"
#include "base/text.h"
#include "source/serve/encode.h"
#include "source/serve/line_reader.h"
#include "source/serve/methods.h"

namespace consul_sync::source::serve {

namespace {

/// Events are held back sooner than requests, so that a parent which has no use for them can go on calling.
constexpr std::size_t unread_bytes_that_hold_events = 1 << 20;
constexpr std::size_t unread_bytes_that_hold_requests = 8 << 20;
constexpr std::size_t most_events_at_once = 256;

/// How often the syncer is asked about the calls that wait, and the output about its backlog.
constexpr Duration between_looks = std::chrono::milliseconds{10};
/// A parent that has died must not keep its successor waiting, so calls get only this long after the last
/// line.
constexpr Duration longest_wait_after_input = std::chrono::seconds{2};

}  // namespace

class ServeSource::Session {
 public:
  Session(Syncer& syncer, const Settings& settings, EventInbox& events)
      : syncer_(syncer), settings_(settings), events_(events), declarer_(syncer, settings) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    write_events();
    for (const auto& waiting : waiting_)
      refuse(waiting.request, refusal_of({Error::Kind::cancelled, "consul-sync is exiting"}));
  }

  [[nodiscard]] bool has_ended() const {
    return ended_at_ &&
           (waiting_.empty() || TimePoint::clock::now() >= *ended_at_ + longest_wait_after_input);
  }

  [[nodiscard]] Wakeup wakeup() const {
    Wakeup next;
    if (takes_requests()) next.descriptors.push_back(input_.descriptor());
    if (takes_events()) next.descriptors.push_back(events_.descriptor());
    if (!waiting_.empty() || next.descriptors.size() < 2)
      next.deadline = TimePoint::clock::now() + between_looks;
    return next;
  }

  /// Returns whether everything has now been declared, and had not been before.
  bool advance(TimePoint now) {
    const bool was_complete = declarer_.is_complete();
    if (takes_requests()) {
      for (const auto& line : input_.read_lines()) handle(parse_request(line), now);
      if (input_.has_ended()) ended_at_ = now;
    }
    write_events();
    waiting_.remove_if([&](const Waiting& waiting) { return answer_if_over(waiting, now); });
    return declarer_.is_complete() && !was_complete;
  }

 private:
  struct Waiting {
    Request request;
    WorkloadId workload;
    TimePoint deadline;
  };

  [[nodiscard]] bool takes_requests() const {
    return !input_.has_ended() && output_.queued_bytes() < unread_bytes_that_hold_requests;
  }
  [[nodiscard]] bool takes_events() const { return output_.queued_bytes() < unread_bytes_that_hold_events; }

  void handle(Request request, TimePoint now) {
    if (request.refusal) return refuse(request, *request.refusal);
    const auto answer = call(request, syncer_, declarer_);
    if (answer.refusal) return refuse(request, *answer.refusal);
    if (!answer.wait) return reply(request, answer.result);
    Waiting waiting{std::move(request), answer.wait->workload, after(now, answer.wait->timeout)};
    if (!answer_if_over(waiting, now)) waiting_.push_back(std::move(waiting));
  }

  bool answer_if_over(const Waiting& waiting, TimePoint now) {
    const auto synced = syncer_.wait_synced(waiting.workload, {});
    if (!synced && synced.error().kind == Error::Kind::timed_out && now < waiting.deadline) return false;
    synced ? reply(waiting.request, Json()) : refuse(waiting.request, refusal_of(synced.error()));
    return true;
  }

  void reply(const Request& request, const Json& result) {
    if (request.id) output_.write(result_line(*request.id, result));
  }

  void refuse(const Request& request, Refusal refusal) {
    auto& error = refusal.error;
    error.message = settings_.with_advice(std::move(error.message), error.remedy);
    if (request.id) return output_.write(error_line(*request.id, refusal));
    // A notification may get no reply, and its failure must still be seen.
    events_.post({.kind = Event::Kind::failed, .message = printable(request.method) + ": " + error.message});
  }

  void write_events() {
    if (!takes_events()) return;
    for (const auto& event : events_.take(most_events_at_once))
      output_.write(notification_line("event", encode(event)));
  }

  Syncer& syncer_;
  const Settings& settings_;
  EventInbox& events_;
  Declarer declarer_;
  LineReader input_{STDIN_FILENO};
  // The two limits above bound this queue, so that it never drops a reply.
  LineWriter output_{STDOUT_FILENO, std::numeric_limits<std::size_t>::max(),
                     [](std::uint64_t /*dropped*/) { return std::string{}; }};
  std::list<Waiting> waiting_;
  std::optional<TimePoint> ended_at_;
};

ServeSource::ServeSource(Settings settings, EventInbox& events)
    : settings_(std::move(settings)), events_(events) {}

ServeSource::~ServeSource() = default;

void ServeSource::attach(Syncer& syncer) { session_ = std::make_unique<Session>(syncer, settings_, events_); }

bool ServeSource::has_ended() const { return session_ && session_->has_ended(); }

Wakeup ServeSource::wakeup() const { return session_ ? session_->wakeup() : Wakeup{}; }

std::optional<SourceUpdate> ServeSource::poll(TimePoint now) {
  if (!session_ || !session_->advance(now)) return {};
  return SourceUpdate{.complete = true};
}

}  // namespace consul_sync::source::serve
