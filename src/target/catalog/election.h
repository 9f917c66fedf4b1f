#pragma once

#include <optional>
#include <string>
#include <thread>

#include "target/catalog/catalog_target.h"
#include "target/catalog/note_exchange.h"
#include "target/catalog/writer_lock.h"

namespace consul_sync::catalog {

/// Runs a `WriterLock` and a `NoteExchange` on a thread of its own. It keeps the target's fence up to date,
/// and tells the listener whether this process may write.
///
/// Only a process that can probe should be the writer. So the session is renewed only while the program makes
/// progress, and a process that lacks an input leaves the lock to a standby that has them all.
class Election final : public Follower {
 public:
  Election(CatalogTarget& target, Connect connect, const Owner& owner, TargetListener& listener);

 private:
  void run(const std::stop_token& stop);
  /// Returns how long to wait before the next call.
  Duration take_part(consul::CatalogApi& api);
  Result<> exchange_notes(consul::CatalogApi& api, bool was_writer, bool has_all_inputs);
  void publish(const WriterLock::State& before);
  void announce(Event::Kind kind, std::string message);

  CatalogTarget& target_;
  Connect connect_;
  TargetListener& listener_;
  WriterLock lock_;
  NoteExchange notes_;
  bool has_stalled_{};
  std::optional<Error> exchange_error_;
  std::optional<std::string> announced_standby_;
  std::jthread thread_;
};

}  // namespace consul_sync::catalog
