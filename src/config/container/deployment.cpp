#include "config/container/deployment.h"

#include <re2/re2.h>

#include "base/scanning.h"
#include "base/text.h"

namespace consul_sync::container {
namespace {

constexpr std::string_view project_label = "com.docker.compose.project";

}  // namespace

std::optional<ComposeService> compose_service_of(const Container& container) {
  const auto* project = container.find_label(project_label);
  const auto* service = container.find_label("com.docker.compose.service");
  if (project == nullptr || service == nullptr) return {};
  return ComposeService{project->value, service->value};
}

std::optional<std::string> swarm_service_of(const Container& container) {
  const auto* service = container.find_label("com.docker.swarm.service.name");
  return service != nullptr ? std::optional{service->value} : std::nullopt;
}

std::optional<std::string> network_in_project(const Container& container, const std::string& name) {
  // A task has its image's labels too, and Compose may have built that image.
  const auto* project = container.find_label("com.docker.stack.namespace");
  if (project == nullptr) project = container.find_label(project_label);
  return project != nullptr ? std::optional{project->value + '_' + name} : std::nullopt;
}

bool is_one_off(const Container& container) {
  const auto* label = container.find_label("com.docker.compose.oneoff");
  return label != nullptr && lowercase(label->value) == "true";
}

bool is_pod_infra(const Container& container) {
  static const RE2 default_name{"[0-9a-f]{12}-infra"};
  const auto image = name_of_image(container);
  // From Podman 5.5, an infra container has no image.
  return image.empty() || image == "podman-pause" || image == "pause" ||
         RE2::FullMatch(container.name, default_name);
}

std::string name_of_image(const Container& container) {
  const auto last = split(container.image, '/').back();
  return std::string{last.substr(0, last.find_first_of(":@"))};
}

}  // namespace consul_sync::container
