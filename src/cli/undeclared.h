#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cli/input_flags.h"
#include "consul_sync/registrar.h"

namespace consul_sync::cli {

/// What to do about a service with no mark of its file, as releases before 0.3.0 registered them. To find
/// that file, the files that were not given must be read, which a running daemon has no time for.
enum class Unmarked { find_file, remove };

/// Returns the rule for a registered service of the owner that none of the given inputs declares.
///
/// - One owner may have several files, of which only some are given. A service whose file still lies beside a
///   given file stays, and `say` is called once for that file.
/// - A container that no longer declares a service has stopped, so the service keeps its maintenance mode.
///
/// `owner` is the one that the user gave, if any. A default owner has only the one input.
std::function<Removal(const Service&)> removal_of_undeclared(const InputFlags& flags,
                                                             const std::optional<Owner>& owner,
                                                             Unmarked unmarked,
                                                             std::function<void(const std::string&)> say);

}  // namespace consul_sync::cli
