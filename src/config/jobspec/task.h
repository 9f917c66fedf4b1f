#pragma once

#include "config/jobspec/site.h"
#include "consul_sync/jobspec.h"

namespace consul_sync::jobspec {

/// Returns how to start and stop the site's task. A reference that has no value stays as it is written.
Task render_task_launch(const Site& site);

}  // namespace consul_sync::jobspec
