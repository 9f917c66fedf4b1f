#include "servers/locks.h"

#include <utility>

#include <fmt/format.h>

namespace consul_sync::mocks {

void Locks::advance_to(TimePoint now) {
  now_ = now;
  for (auto at = sessions_.begin(); at != sessions_.end();) {
    const auto [id, session] = *at++;
    const auto ends_at = session.renewed_at + 2 * session.ttl;
    if (session.ttl > Duration::zero() && ends_at <= now) end_session(id, ends_at);
  }
}

std::string Locks::create_session(Duration ttl, Duration lock_delay) {
  auto id = fmt::format("00000000-0000-0000-0000-{:012}", ++sessions_made_);
  sessions_.emplace(id, Session{ttl, lock_delay, now_});
  return id;
}

const Locks::Entry* Locks::find(const std::string& key) const {
  const auto found = keys_.find(key);
  return found == keys_.end() ? nullptr : &found->second;
}

bool Locks::acquire(const std::string& key, const std::string& session, std::string value) {
  auto& entry = keys_[key];
  if (now_ < entry.delayed_until || (!entry.session.empty() && entry.session != session)) return false;
  entry = {std::move(value), session};
  return true;
}

bool Locks::release(const std::string& key, const std::string& session, std::string value) {
  const auto found = keys_.find(key);
  if (found == keys_.end() || found->second.session != session) return false;
  found->second = {.value = std::move(value)};
  return true;
}

void Locks::end_session(const std::string& session, TimePoint at) {
  const auto ended = sessions_.extract(session);
  if (!ended) return;
  for (auto& [key, entry] : keys_) {
    if (entry.session == session) entry = {entry.value, "", at + ended.mapped().lock_delay};
  }
}

}  // namespace consul_sync::mocks
