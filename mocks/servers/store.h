#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include <nlohmann/json.hpp>

#include "agent/answer.h"

namespace consul_sync::mocks {

/// The servers' entries for nodes that have no agent. Each is the JSON that Consul's API shows.
class Store {
 public:
  using Json = nlohmann::json;
  /// A node's name and an ID, both in lowercase. A node's own ID is empty.
  using Key = std::pair<std::string, std::string>;
  using Table = std::map<Key, Json>;

  static Key key_of(const std::string& node, const std::string& id = "");
  /// Returns the table's entries for one node.
  static Json on_node(const Table& table, const std::string& node);

  [[nodiscard]] const Table& nodes() const { return nodes_; }
  [[nodiscard]] const Table& services() const { return services_; }
  [[nodiscard]] const Table& checks() const { return checks_; }

  /// The entries that change from now on get a new index.
  void begin_write() { ++index_; }
  [[nodiscard]] std::uint64_t index() const { return index_; }

  // These return the stored entry. A write that changes nothing keeps the entry's index.
  Json put_node(const Json& given);
  Answer<Json> put_service(const std::string& node, const Json& given);
  Answer<Json> put_check(const Json& given);

  // A node's services go with it, and a service's checks.
  void erase_node(const Key& key);
  void erase_service(const Key& key);
  void erase_check(const Key& key) { checks_.erase(key); }

 private:
  Json put(Table& table, const Key& key, Json entry) const;

  Table nodes_;
  Table services_;
  Table checks_;
  std::uint64_t index_{1};
};

}  // namespace consul_sync::mocks
