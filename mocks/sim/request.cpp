#include "sim/request.h"

#include <algorithm>
#include <utility>

namespace consul_sync::mocks {

Request::Request(Code code, RequestRecord::Learns learns, Environment& environment, InvariantChecker& checker,
                 Pacing& pacing)
    : code_(std::move(code)),
      environment_(environment),
      checker_(checker),
      pacing_(pacing),
      record_(checker.begin_request(learns)) {}

TimePoint Request::due() const {
  return pacing_.crashed ? TimePoint::max() : std::max(waits_until_, pacing_.paused_until);
}

void Request::perform(int calls) {
  replayed_ = 0;
  calls_left_ = calls;
  suspended_ = false;
  checker_.resume_request(record_);
  auto completion = code_(*this);
  if (violation_) std::rethrow_exception(violation_);
  if (!suspended_) completion_ = std::move(completion);
}

void Request::complete() {
  checker_.complete_request(record_);
  record_.view.reset();
  completion_(environment_.now());
}

template <class Send>
auto Request::call(const Send& send) -> decltype(send()) {
  using Reply = decltype(send());
  if (replayed_ < replies_.size()) return std::any_cast<const Reply&>(replies_[replayed_++]);
  suspended_ = suspended_ || must_wait();
  if (suspended_) return fail(Error::Kind::cancelled, "suspended");
  try {
    environment_.core->catch_up();
    auto reply = send();
    replies_.emplace_back(reply);
    ++replayed_;
    await_reply();
    environment_.after_call();
    return reply;
  } catch (const std::exception&) {
    violation_ = std::current_exception();
    suspended_ = true;
    return fail(Error::Kind::cancelled, "suspended");
  }
}

bool Request::must_wait() {
  const auto now = environment_.now();
  if (due() > now || calls_left_-- == 0) return true;
  if (std::exchange(has_lagged_, false) || pacing_.lagging_calls == 0) return false;
  --pacing_.lagging_calls;
  has_lagged_ = true;
  waits_until_ = now + pacing_.lag;
  environment_.disturbances.add(waits_until_);
  return true;
}

void Request::await_reply() {
  const auto delay = std::exchange(environment_.reply_delay, {});
  if (delay == Duration::zero()) return;
  waits_until_ = environment_.now() + delay;
  if (pacing_.blocks) environment_.stall(delay);
}

Result<std::vector<Service>> Request::services(const Secret& token) {
  return call([&] { return checker_.services(token); });
}

Result<std::vector<CheckState>> Request::checks(const Secret& token) {
  return call([&] { return checker_.checks(token); });
}

Result<> Request::register_service(const Service& service) {
  return call([&] { return checker_.register_service(service); });
}

Result<> Request::register_check(const ServiceId& service, const Check& check, const Secret& token) {
  return call([&] { return checker_.register_check(service, check, token); });
}

Result<> Request::deregister_service(const ServiceId& id, const Secret& token) {
  return call([&] { return checker_.deregister_service(id, token); });
}

Result<> Request::deregister_check(const CheckId& id, const Secret& token) {
  return call([&] { return checker_.deregister_check(id, token); });
}

Result<> Request::update_ttl(const CheckId& id, Health health, const std::string& output,
                             const Secret& token) {
  return call([&] { return checker_.update_ttl(id, health, output, token); });
}

Result<> Request::set_maintenance(const ServiceId& id, const std::optional<std::string>& reason,
                                  const Secret& token) {
  return call([&] { return checker_.set_maintenance(id, reason, token); });
}

Result<NodeName> Request::node_name() {
  return call([&] { return checker_.node_name(); });
}

Result<CatalogNode> Request::catalog(const NodeName& node) {
  return call([&] { return checker_.catalog(node); });
}

Result<std::uint64_t> Request::watch(const Watch& query) {
  return call([&] { return checker_.watch(query); });
}

}  // namespace consul_sync::mocks
