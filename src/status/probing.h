#pragma once

#include "status/diagnose.h"

namespace consul_sync::status {

/// Says who is to run the checks of a registered service.
Finding::Prober prober_of(const Service& registered, const Observed& listed);

/// Adds what the owner's writer means for the finding: that none is alive, or that its standby disagrees.
void add_writers_part(Finding& finding, const Snapshot& snapshot);

}  // namespace consul_sync::status
