#pragma once

#include <optional>
#include <string>

#include "consul/catalog_api.h"
#include "target/catalog/note_format.h"
#include "target/target.h"

namespace consul_sync::catalog {

/// What an owner's processes tell each other, for `status`.
struct Consultation {
  std::optional<std::string> standby;
  WriterNote writer;
};

Result<Consultation> find_consultation(consul::CatalogApi& api, const Owner& owner);

/// Carries the notes between the writer and the standby. Each note is the value of a key that its author
/// locks with its session, so the key shows whether the author is alive. If there are several standbys, the
/// one that gets the lock speaks. This has no thread and no clock, and is called about once a second.
class NoteExchange {
 public:
  NoteExchange(const Owner& owner, std::string description, TargetListener& listener);

  /// Whether another process, which has loaded all its inputs, stands by.
  Result<bool> has_standby(consul::CatalogApi& api, const std::string& own_session) const;

  /// Reads the writer's note. It is also called just after a takeover, for the writer's last word.
  Result<> listen_as_standby(consul::CatalogApi& api);
  Result<> speak_as_standby(consul::CatalogApi& api, const std::string& session);
  Result<> exchange_as_writer(consul::CatalogApi& api, const std::string& session);

  /// The standby that speaks, as far as this process knows.
  [[nodiscard]] const std::optional<std::string>& standby() const { return standby_; }

 private:
  struct Published {
    consul::Fence lock;
    std::string value;
    int calls_since_read{};
  };

  /// Returns the key as it now is. It is another process's if that holds its lock.
  Result<consul::LockEntry> publish(consul::CatalogApi& api, const consul::Fence& lock, std::string value);

  std::string writer_key_;
  std::string standby_key_;
  TargetListener& listener_;
  std::optional<Published> published_;
  std::optional<std::string> standby_;

  // As a standby.
  StoredStandbyNote own_note_;
  std::optional<std::string> writers_value_;
  std::optional<WriterNote> writers_note_;  // It is unset until the value has changed.
  int calls_since_beat_{};

  // As the writer.
  std::optional<consul::LockEntry> standbys_entry_;
};

}  // namespace consul_sync::catalog
