#pragma once

#include "config/jobspec/wording.h"

namespace consul_sync::cli {

/// Makes the messages about inputs name this program's flags.
const jobspec::Wording& flag_wording();

}  // namespace consul_sync::cli
