#include "target/catalog/note_exchange.h"

#include <algorithm>
#include <utility>

#include "target/catalog/writer_lock.h"

namespace consul_sync::catalog {
namespace {

std::string writer_note_key(const Owner& owner) { return key_prefix_of(owner) + "writer-note"; }
std::string standby_note_key(const Owner& owner) { return key_prefix_of(owner) + "standby-note"; }

std::optional<std::string> standby_in(const consul::LockEntry& entry) {
  return entry.session.empty() ? std::nullopt : std::optional{standby_note_in(entry.value).description};
}

}  // namespace

Result<Consultation> find_consultation(consul::CatalogApi& api, const Owner& owner) {
  const auto standby = api.read_lock(standby_note_key(owner)).map(standby_in);
  if (!standby) return fail(standby.error());
  return api.read_lock(writer_note_key(owner)).map([&](const consul::LockEntry& writer) {
    return Consultation{*standby, writer.session.empty() ? WriterNote{} : writer_note_in(writer.value).note};
  });
}

NoteExchange::NoteExchange(const Owner& owner, std::string description, TargetListener& listener)
    : writer_key_(writer_note_key(owner)),
      standby_key_(standby_note_key(owner)),
      listener_(listener),
      own_note_{.description = std::move(description)} {}

Result<bool> NoteExchange::has_standby(consul::CatalogApi& api, const std::string& own_session) const {
  return api.read_lock(standby_key_).map([&](const consul::LockEntry& entry) {
    return !entry.session.empty() && entry.session != own_session;
  });
}

Result<> NoteExchange::listen_as_standby(consul::CatalogApi& api) {
  standbys_entry_.reset();
  const auto entry = api.read_lock(writer_key_);
  // A note that never changes may be that of a process which died before we started, such as our predecessor.
  if (entry && std::exchange(writers_value_, entry->value).value_or(entry->value) != entry->value)
    writers_note_ = writer_note_in(entry->value).note;
  own_note_.note = listener_.note_as_standby(writers_note_);
  return entry.map([](const consul::LockEntry& /*read*/) {});
}

Result<> NoteExchange::speak_as_standby(consul::CatalogApi& api, const std::string& session) {
  constexpr int calls_between_beats = 3;
  const auto passes = [](const auto& result) { return result.second != Health::critical; };
  if (std::ranges::any_of(own_note_.note.results, passes) && ++calls_since_beat_ >= calls_between_beats) {
    calls_since_beat_ = 0;
    ++own_note_.beat;
  }
  return publish(api, {standby_key_, session}, to_value(own_note_)).map([&](const consul::LockEntry& entry) {
    standby_ = standby_in(entry);
  });
}

Result<> NoteExchange::exchange_as_writer(consul::CatalogApi& api, const std::string& session) {
  writers_value_.reset();
  writers_note_.reset();
  auto read = api.read_lock(standby_key_);
  if (read && read->session == session)
    read = api.release({standby_key_, session}).map([] { return consul::LockEntry{}; });

  // After a failed read the standby counts as silent.
  StandbyReport report{.is_fresh = read && standbys_entry_ && read->value != standbys_entry_->value};
  if (read) standbys_entry_ = *read;
  const auto entry = standbys_entry_.value_or(consul::LockEntry{});
  standby_.reset();
  if (!entry.session.empty()) {
    auto stored = standby_note_in(entry.value);
    standby_ = std::move(stored.description);
    report.note = std::move(stored.note);
  }
  const StoredWriterNote own{listener_.note_as_writer(report), entry.session};
  const auto published = publish(api, {writer_key_, session}, to_value(own));
  if (!read) return fail(read.error());
  return published.map([](const consul::LockEntry& /*now*/) {});
}

Result<consul::LockEntry> NoteExchange::publish(consul::CatalogApi& api, const consul::Fence& lock,
                                                std::string value) {
  // Someone may have deleted the key, so it is read now and then.
  constexpr int calls_between_reads = 10;
  consul::LockEntry ours{lock.session, value};
  if (published_ && published_->lock == lock && published_->value == value &&
      ++published_->calls_since_read < calls_between_reads)
    return ours;

  published_.reset();
  auto before = api.read_lock(lock.key);
  if (!before || (!before->session.empty() && before->session != lock.session)) return before;
  if (before->session.empty() || before->value != value) {
    const auto acquired = api.acquire(lock, value);
    if (!acquired) return fail(acquired.error());
    if (!*acquired) return consul::LockEntry{};
  }
  published_ = Published{lock, std::move(value)};
  return ours;
}

}  // namespace consul_sync::catalog
