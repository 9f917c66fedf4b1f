#pragma once

#include <string_view>

#include "consul_sync/registrar.h"

namespace consul_sync {

// Each returns the enumerator's name as it is written in C++, such as `restart_requested`.

[[nodiscard]] std::string_view name_of(Event::Kind kind);
[[nodiscard]] std::string_view name_of(Error::Kind kind);
[[nodiscard]] std::string_view name_of(Remedy remedy);
[[nodiscard]] std::string_view name_of(SyncState state);
[[nodiscard]] std::string_view name_of(Health health);

}  // namespace consul_sync
