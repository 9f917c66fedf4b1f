#pragma once

#include <string_view>

#include "config/container/container.h"
#include "config/container/settings.h"
#include "consul_sync/workload.h"

namespace consul_sync::container {

/// Splits at commas, except where one is written as `\,`. Empty tags are left out.
Tags split_tags(std::string_view text);

/// Returns `KEY=VALUE` for each label that has one of the settings' prefixes, in sorted order.
Tags tags_from_labels(const Container& container, const Settings& settings);

}  // namespace consul_sync::container
