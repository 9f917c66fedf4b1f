#pragma once

#include <optional>
#include <set>
#include <string>

#include "config/container/deployment.h"
#include "config/container/settings.h"

// Different applications often run on one image, such as `python`. If each took its service's name from the
// image, clients of one would reach the others.

namespace consul_sync::container {

/// The names that a container of a Compose service takes from its image.
struct ImageNames {
  ComposeService user;
  std::set<std::string> names;
  bool operator==(const ImageNames&) const = default;

  /// Returns a name that this has in common with another Compose service.
  [[nodiscard]] std::optional<std::string> shared_with(const ImageNames& other) const;
};

/// Returns the error of a container whose names are `own`. It must share one with `other`.
hcl::Diagnostic shared_name_error(const std::string& container_name, const ImageNames& own,
                                  const ImageNames& other, const Settings& settings);

}  // namespace consul_sync::container
