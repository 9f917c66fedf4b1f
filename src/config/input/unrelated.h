#pragma once

#include "config/input/parse.h"

namespace consul_sync::input {

/// Whether a file is plainly neither a job nor service definitions. A repository has many such
/// `*.hcl` and `*.json` files. A file with a key that may be a misspelling of ours is not one of them.
bool is_unrelated(const ParsedInput& input);

}  // namespace consul_sync::input
