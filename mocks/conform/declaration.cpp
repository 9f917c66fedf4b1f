#include "conform/declaration.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace consul_sync::mocks::conform {

void Wanted::retag(Tags new_tags) {
  former_tags.insert(former_tags.end(), tags.begin(), tags.end());
  tags = std::move(new_tags);
  std::erase_if(former_tags, [this](const std::string& tag) { return std::ranges::count(tags, tag) > 0; });
}

std::string Wanted::check_url(std::size_t index) const {
  return fmt::format("http://{}:{}/health/{}", address.value(), port.value(), index + 1);
}

std::string Declaration::as_file() const {
  using Json = nlohmann::ordered_json;
  auto list = Json::array();
  for (const auto& wanted : services) {
    auto checks = Json::array();
    for (std::size_t i = 0; i < wanted.checks; ++i) {
      checks.push_back({{"name", fmt::format("{} health {}", wanted.name, i + 1)},
                        {"http", wanted.check_url(i)},
                        {"interval", "1s"},
                        {"timeout", "5s"}});
    }
    list.push_back({{"id", wanted.id()},
                    {"name", wanted.name},
                    {"address", wanted.address.value()},
                    {"port", wanted.port.value()},
                    {"tags", wanted.tags},
                    {"meta", wanted.meta},
                    {"checks", checks}});
  }
  return Json{{"services", list}}.dump(2) + '\n';
}

std::string Declaration::summary() const {
  std::vector<std::string> parts;
  parts.reserve(services.size());
  for (const auto& wanted : services) {
    parts.push_back(fmt::format("{} (port {}, tags {}, {} check{})", wanted.name, wanted.port.value(),
                                quoted_list(wanted.tags), wanted.checks, wanted.checks == 1 ? "" : "s"));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string quoted_list(const std::vector<std::string>& texts) {
  std::string list;
  for (const auto& text : texts) list += (list.empty() ? "" : ", ") + in_quotes(text);
  return '[' + list + ']';
}

}  // namespace consul_sync::mocks::conform
