#include "servers/store.h"

#include <re2/re2.h>

#include "base/text.h"

namespace consul_sync::mocks {
namespace {

/// Returns the defaults, with the values that `given` has for their keys.
Store::Json with_given(Store::Json defaults, const Store::Json& given) {
  for (const auto& entry : defaults.items()) {
    if (given.contains(entry.key())) entry.value() = given.at(entry.key());
  }
  return defaults;
}

}  // namespace

Store::Key Store::key_of(const std::string& node, const std::string& id) {
  return {lowercase(node), lowercase(id)};
}

Store::Json Store::on_node(const Table& table, const std::string& node) {
  auto entries = Json::array();
  const auto first = key_of(node);
  for (auto at = table.lower_bound(first); at != table.end() && at->first.first == first.first; ++at)
    entries.push_back(at->second);
  return entries;
}

Store::Json Store::put_node(const Json& given) {
  auto node = with_given(
      {{"ID", ""}, {"Node", ""}, {"Address", ""}, {"Meta", nullptr}, {"TaggedAddresses", nullptr}}, given);
  return put(nodes_, key_of(node["Node"]), node);
}

Answer<Store::Json> Store::put_service(const std::string& node, const Json& given) {
  auto service = with_given({{"ID", given.value("Service", "")},
                             {"Service", ""},
                             {"Tags", nullptr},
                             {"Address", ""},
                             {"Meta", nullptr},
                             {"Port", 0},
                             {"Weights", {{"Passing", 1}, {"Warning", 1}}},
                             {"EnableTagOverride", false}},
                            given);
  for (const auto& pair : service["Meta"].items()) {
    if (!RE2::FullMatch(pair.key(), "[A-Za-z0-9_-]{1,128}")) return refuse(500, "Invalid Service Meta");
  }
  if (!nodes_.contains(key_of(node))) return refuse(500, "Missing node registration");
  return put(services_, key_of(node, service["ID"]), service);
}

Answer<Store::Json> Store::put_check(const Json& given) {
  auto check = with_given({{"Node", ""},
                           {"CheckID", given.value("Name", "")},
                           {"Name", ""},
                           {"Status", "critical"},
                           {"Notes", ""},
                           {"Output", ""},
                           {"ServiceID", ""},
                           {"ServiceName", ""},
                           {"ServiceTags", nullptr},
                           {"Type", ""},
                           {"Definition", Json::object()}},
                          given);
  if (!nodes_.contains(key_of(check["Node"]))) return refuse(500, "Missing node registration");
  if (!check.value("ServiceID", "").empty()) {
    const auto service = services_.find(key_of(check["Node"], check["ServiceID"]));
    if (service == services_.end()) return refuse(500, "Missing service registration");
    check["ServiceName"] = service->second["Service"];
    check["ServiceTags"] = service->second["Tags"];
  }
  return put(checks_, key_of(check["Node"], check["CheckID"]), check);
}

void Store::erase_node(const Key& key) {
  for (auto* table : {&nodes_, &services_, &checks_})
    std::erase_if(*table, [&](const auto& entry) { return entry.first.first == key.first; });
}

void Store::erase_service(const Key& key) {
  services_.erase(key);
  std::erase_if(checks_, [&](const auto& check) {
    return key_of(check.first.first, check.second["ServiceID"]) == key;
  });
}

Store::Json Store::put(Table& table, const Key& key, Json entry) const {
  auto& held = table[key];
  for (const auto* index : {"CreateIndex", "ModifyIndex"})
    entry[index] = held.is_null() ? Json(index_) : held[index];
  if (entry != held) entry["ModifyIndex"] = index_;
  return held = std::move(entry);
}

}  // namespace consul_sync::mocks
