#pragma once

#include "config/container/checks.h"
#include "consul_sync/workload.h"

namespace consul_sync::container {

/// Reads the service of one port, apart from its name. `label_tags` are the tags that whole labels give.
/// Warnings are added to `found`, and so are errors that leave the rest of the service clear.
hcl::Outcome<Service> read_service(const Keys& keys, const CheckedPort& checked, const Tags& label_tags,
                                   const Settings& settings, hcl::Diagnostics& found);

/// Returns a warning that starts with the key's name as it was written.
hcl::Diagnostic warning_about(const Key& key, std::string_view what);

}  // namespace consul_sync::container
