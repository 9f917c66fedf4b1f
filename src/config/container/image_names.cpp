#include "config/container/image_names.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync::container {

std::optional<std::string> ImageNames::shared_with(const ImageNames& other) const {
  if (user == other.user) return {};
  const auto found =
      std::ranges::find_if(names, [&](const std::string& name) { return other.names.contains(name); });
  return found != names.end() ? std::optional{*found} : std::nullopt;
}

hcl::Diagnostic shared_name_error(const std::string& container_name, const ImageNames& own,
                                  const ImageNames& other, const Settings& settings) {
  const auto cite = [](const ComposeService& service) {
    return hcl::cite(service.project + '/' + service.name);
  };
  return hcl::error(
      {},
      fmt::format("container {}: the Compose services {} and {} would both be named {}, after their image",
                  in_quotes(container_name), cite(own.user), cite(other.user),
                  hcl::cite(own.shared_with(other).value_or(""))),
      "give each the label SERVICE_NAME, or name services PROJECT-SERVICE" + settings.name_advice);
}

}  // namespace consul_sync::container
