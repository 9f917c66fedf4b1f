#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/container/image_names.h"

namespace consul_sync::docker {

/// The names that the containers of Compose services take from their images, by container ID.
class NameClaims {
 public:
  /// Returns the containers that share one of the names, if the container did not have them before.
  std::vector<std::string> claim(const std::string& id, const container::ImageNames& names);
  /// Ends the container's claim at `when`, and returns the containers that share one of its names.
  std::vector<std::string> release(const std::string& id, TimePoint when);

  struct Rival {
    container::ImageNames names;
    TimePoint until;
  };
  /// Returns the longest claim of another Compose service on one of the names.
  [[nodiscard]] std::optional<Rival> rival_of(const container::ImageNames& names, TimePoint now) const;
  void forget_released(TimePoint now);

 private:
  [[nodiscard]] std::vector<std::string> sharers_of(const container::ImageNames& names) const;

  std::map<std::string, Rival> claims_;
};

}  // namespace consul_sync::docker
