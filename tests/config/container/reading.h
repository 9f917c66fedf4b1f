#pragma once

#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "config/container/samples.h"
#include "config/container/services.h"

namespace consul_sync::container {

using testing::Pairs;
using testing::web_container;
using Names = std::vector<std::string>;

inline Service only_service(const Container& container, const Settings& settings = {}) {
  const auto made = services_of(container, nullptr, settings);
  REQUIRE_FALSE(made.diagnostics.has_errors());
  REQUIRE(made.workload.services.size() == 1);
  return made.workload.services.front();
}

inline std::string where(const Container& container, const Settings& settings) {
  const auto service = only_service(container, settings);
  return service.address + " " + std::to_string(service.port);
}

inline Names names_in(const Workload& workload) {
  Names names;
  for (const auto& service : workload.services) names.push_back(service.name);
  return names;
}

inline std::string messages_about(const Container& container, const Settings& settings = {}) {
  std::string all;
  const auto made = services_of(container, nullptr, settings);
  for (const auto& diagnostic : made.diagnostics.all()) all += diagnostic.message + diagnostic.hint + '\n';
  for (const auto& omission : made.omissions) all += omission.message + '\n';
  return all;
}

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != text.npos;
}

}  // namespace consul_sync::container
