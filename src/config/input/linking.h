#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "config/input/input.h"

// Resolves what one input says about the services of another: a top-level check that names its service, and
// an alias check or a proxy that names a service whose ID is hashed.

namespace consul_sync::input {

/// In both maps, a key is an index into the inputs.
struct Links {
  /// Only for the inputs that linking changed. Declare these in place of `Loaded::workloads`.
  std::map<std::size_t, std::vector<Workload>> workloads{};
  /// Only for the inputs with a reference that cannot be resolved. Their workloads are valid all the same.
  std::map<std::size_t, Error> errors{};
};

/// A pure function. If several inputs declare the service of a check, each of them gets the check.
Links link(std::span<const Loaded* const> inputs, const Owner& owner);

/// Links the inputs that loaded. One with a reference that cannot be resolved becomes a failure. Without an
/// owner, the first input's default owner is used.
void link_in_place(std::span<Result<Loaded>> inputs, const Owner& owner);

/// The errors of `link`, not yet rendered.
std::map<std::size_t, hcl::Diagnostics> link_errors(std::span<const Loaded* const> inputs,
                                                    const Owner& owner);

/// Whether `link` could change or fail anything because of this input.
bool refers_to_other_inputs(const Loaded& input);

/// Moves each top-level check whose service is in the same input into that service.
void attach_own_checks(Loaded& input, hcl::Diagnostics& diagnostics);

/// The ID by which files name a defined service, even if its real ID is hashed. Empty for a job's service.
ServiceId written_id(const Service& service);

/// The IDs that services with hashed IDs refer to, other than those of the services in their own workload.
std::vector<ServiceId> outside_references(const Loaded& input);

}  // namespace consul_sync::input
