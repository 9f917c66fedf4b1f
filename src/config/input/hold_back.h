#pragma once

#include <span>

#include "config/input/batch.h"

namespace consul_sync::input {

/// Fails each good file that would be declared wrongly because another file has errors. That is so if the bad
/// file holds a check for one of its services, or declares a service that it refers to by a hashed ID.
/// In both cases the service would be registered without the check or reference that shows its failure.
///
/// The bad file may not even parse, so this searches its text.
void hold_back_dependent_files(std::span<const ParsedInput> inputs, std::span<FileResult> results);

}  // namespace consul_sync::input
