#pragma once

#include "config/container/settings.h"
#include "config/input/batch.h"

namespace consul_sync::input {

/// Loads the output of `docker inspect`. A mistake in the file's structure fails the file. A container's bad
/// label fails only that container, unless the purpose is to validate.
void load_containers(const InspectOutput& output, const container::Settings& settings, Purpose purpose,
                     FileResult& result);

}  // namespace consul_sync::input
