#pragma once

#include <map>
#include <string>

#include "consul_sync/types.h"

namespace consul_sync::mocks {

/// The servers' sessions, and the keys that they lock.
class Locks {
 public:
  struct Entry {
    std::string value;
    std::string session;  ///< It is empty unless the key is locked.
    TimePoint delayed_until{TimePoint::min()};
  };

  /// Ends the sessions that have not been renewed for twice their TTL, as Consul does.
  void advance_to(TimePoint now);

  /// A session with no TTL lasts until it is destroyed.
  std::string create_session(Duration ttl, Duration lock_delay);
  [[nodiscard]] bool has_session(const std::string& session) const { return sessions_.contains(session); }
  void renew(const std::string& session) { sessions_.at(session).renewed_at = now_; }
  /// The session's keys cannot be locked again until its lock delay has passed.
  void destroy(const std::string& session) { end_session(session, now_); }

  [[nodiscard]] const Entry* find(const std::string& key) const;
  bool acquire(const std::string& key, const std::string& session, std::string value);
  bool release(const std::string& key, const std::string& session, std::string value);

 private:
  struct Session {
    Duration ttl{};
    Duration lock_delay{};
    TimePoint renewed_at;
  };

  void end_session(const std::string& session, TimePoint at);

  std::map<std::string, Session> sessions_;
  std::map<std::string, Entry> keys_;
  TimePoint now_;
  int sessions_made_{};
};

}  // namespace consul_sync::mocks
