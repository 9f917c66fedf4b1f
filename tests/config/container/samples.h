#pragma once

#include <string>
#include <utility>
#include <vector>

#include "config/container/container.h"

namespace consul_sync::testing {

using Pairs = std::vector<std::pair<std::string, std::string>>;

inline std::vector<container::Setting> settings_of(const Pairs& pairs) {
  std::vector<container::Setting> settings;
  settings.reserve(pairs.size());
  for (const auto& [name, value] : pairs) settings.push_back({name, value});
  return settings;
}

/// Returns a running container on the default bridge, whose port 80 is published as 8080.
inline container::Container web_container(const Pairs& labels = {}, const Pairs& environment = {}) {
  return {.id = "0123456789abcdef",
          .name = "web-1",
          .image = "registry.test:5000/shop/web:1.0",
          .started_at = "first",
          .labels = settings_of(labels),
          .environment = settings_of(environment),
          .network_mode = "default",
          .networks = {{"bridge", {"172.17.0.2", "fd00::2"}}},
          .exposed = {{80}},
          .published = {{{80}, {{"0.0.0.0", 8080}, {"::", 8081}}}}};
}

}  // namespace consul_sync::testing
