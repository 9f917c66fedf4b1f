#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "target/notes.h"

// A note as the value of a key: a few lines, and then one for each check. A reader skips lines that it does
// not understand.

namespace consul_sync::catalog {

struct StoredWriterNote {
  WriterNote note{};
  /// The session of the standby that the writer sees. A new standby makes the value change, and so learns
  /// that the writer is alive.
  std::string standby_session{};
};

struct StoredStandbyNote {
  StandbyNote note{};
  std::string description{};  ///< It tells an operator which process this is.
  std::uint64_t beat{};       ///< It grows while the standby passes a check that the writer fails.
};

std::string to_value(const StoredWriterNote& stored);
std::string to_value(const StoredStandbyNote& stored);
StoredWriterNote writer_note_in(std::string_view value);
StoredStandbyNote standby_note_in(std::string_view value);

}  // namespace consul_sync::catalog
