#pragma once

#include <vector>

#include "plan/field_changes.h"
#include "plan/observed.h"

namespace consul_sync {

/// Whether the settings of a check may be among what has changed, given that the digests differ.
bool may_edit_checks(const Service& wanted, const Service& registered);

/// Whether two declarations differ only in what their HTTP checks send. An agent refuses no such edit, so one
/// request can make it.
bool differ_only_in_requests(Service a, Service b);

/// Returns the settings of the service's checks that an update changes, for a plan to show. The agent lists
/// few of them. So unless the digest proves that the rest are unchanged, they are all returned, with no old
/// value.
std::vector<FieldChange> check_edits(const Service& wanted, const Service& registered,
                                     const Observed& observed);

}  // namespace consul_sync
