#include "servers/body.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace consul_sync::mocks {
namespace {

using nlohmann::json;

// A key's value is searched for further keys only if it is in the first list. The keys of meta are the
// user's.
constexpr auto keys_of_parts =
    std::to_array<std::string_view>({"Node", "Service", "Check", "Checks", "Weights", "Definition", "KV"});
constexpr auto keys_of_values = std::to_array<std::string_view>(
    {"ID",   "Address", "Meta",        "NodeMeta", "TaggedAddresses",   "SkipNodeUpdate",
     "Tags", "Port",    "Passing",     "Warning",  "EnableTagOverride", "CheckID",
     "Name", "Status",  "Notes",       "Output",   "ServiceID",         "ServiceName",
     "Type", "HTTP",    "TCP",         "Interval", "Timeout",           "Verb",
     "Key",  "Session", "ModifyIndex", "TTL",      "LockDelay",         "Behavior"});

// A transaction's check has a definition four levels down.
constexpr int deepest_part = 5;

json respelt(json value, int depth) {
  if (depth > deepest_part) return value;
  if (value.is_array()) {
    for (auto& item : value) item = respelt(std::move(item), depth + 1);
  }
  if (!value.is_object()) return value;
  auto object = json::object();
  for (auto& [key, field] : value.get_ref<json::object_t&>()) {
    const auto is_key = [lower = lowercase(key)](std::string_view known) {
      return lowercase(known) == lower;
    };
    if (const auto* part = std::ranges::find_if(keys_of_parts, is_key); part != keys_of_parts.end()) {
      object[std::string{*part}] = respelt(std::move(field), depth + 1);
    } else {
      const auto* known = std::ranges::find_if(keys_of_values, is_key);
      object[known != keys_of_values.end() ? std::string{*known} : key] = std::move(field);
    }
  }
  return object;
}

void collect_subjects(const json& value, int depth, std::vector<std::string>& subjects) {
  if (!value.is_structured() || depth > deepest_part) return;
  for (const auto& item : value.items()) {
    const auto& key = item.key();
    if (item.value().is_string() &&
        (key == "ID" || key == "Service" || key == "ServiceID" || key == "ServiceName" || key == "CheckID")) {
      subjects.push_back(item.value().get<std::string>());
    } else if (value.is_array() || std::ranges::count(keys_of_parts, key) > 0) {
      collect_subjects(item.value(), depth + 1, subjects);
    }
  }
}

}  // namespace

json parse_catalog_body(const std::string& body) { return respelt(json::parse(body), 0); }

std::vector<std::string> subjects_of_catalog_body(const std::string& body) {
  std::vector<std::string> subjects;
  collect_subjects(respelt(json::parse(body, nullptr, false), 0), 0, subjects);
  return subjects;
}

}  // namespace consul_sync::mocks
