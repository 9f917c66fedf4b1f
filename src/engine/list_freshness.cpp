#include "engine/list_freshness.h"

#include <algorithm>
#include <utility>

namespace consul_sync {

void ListFreshness::list_began(TimePoint now, RequestKeys being_written) {
  latest_ = {latest_.number + 1, now, std::move(being_written)};
}

void ListFreshness::list_finished(TimePoint now) {
  cached_ = latest_;
  current_until_ = cached_.began_at;
  // A list's lifetime is extended by the shorter of the last two list durations. A slow agent's lists then
  // stay usable, and a single pause of this process extends nothing.
  const auto list_time = now - cached_.began_at;
  usual_list_time_ = std::min(list_time, std::exchange(last_list_time_, list_time));
  std::erase_if(failed_writes_, [&](const auto& failed) { return failed.second < cached_.number; });
}

void ListFreshness::write_failed(const RequestKeys& keys) {
  for (const auto& key : keys) failed_writes_.insert_or_assign(key, latest_.number);
}

void ListFreshness::watches_are_quiet(TimePoint now) {
  if (now - current_until_ < 2 * watch_confirmation_interval) current_until_ = now;
}

bool ListFreshness::is_usable(const RequestKeys& keys, TimePoint now) const {
  return now < health_expires_at() &&
         std::ranges::none_of(keys, [&](const RequestKey& key) { return failed_writes_.contains(key); });
}

bool ListFreshness::is_fresh(const RequestKeys& keys, ListNumber earlier_lists, TimePoint due) const {
  return cached_.number > earlier_lists && cached_.began_at >= due &&
         !share_a_key(keys, cached_.being_written);
}

bool ListFreshness::was_being_written(const ServiceId& id) const {
  return overlapped_writes() && std::ranges::count(cached_.being_written, key_of(id)) > 0;
}

bool ListFreshness::was_itself_being_written(const ServiceId& id) const {
  const auto own = key_of(id);
  return std::ranges::any_of(cached_.being_written, [&](const RequestKey& key) {
    return key == own && key.spelling == own.spelling;
  });
}

}  // namespace consul_sync
