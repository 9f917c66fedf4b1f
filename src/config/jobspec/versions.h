#pragma once

#include <string_view>

namespace consul_sync::jobspec {

/// Nomad's two operators for versions.
enum class VersionRules {
  loose,   ///< `version`: has `~>`, and a prerelease meets only a bound that is a prerelease of the same
           ///< release.
  semver,  ///< `semver`: a prerelease simply sorts before its release.
};

/// Whether the text is a list of bounds, such as `>= 1.2, < 2`.
bool is_version_range(std::string_view range, VersionRules rules);

/// Also returns false if either text is malformed.
bool is_in_range(std::string_view version, std::string_view range, VersionRules rules);

}  // namespace consul_sync::jobspec
