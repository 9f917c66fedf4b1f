#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/words.h"
#include "consul_sync/workload.h"

// Services as a scenario gives them. `fields` lists each part once, for both the reader and the writer.

namespace consul_sync::mocks {

struct CheckSpec {
  enum class Type { ttl, tcp, http };

  Type type{};
  std::string name{};
  std::string id{};
  std::optional<Health> status{};
  Duration every{std::chrono::seconds{10}};  ///< The interval, or the TTL.
  Duration reap{};

  void fields(auto& io) {
    io.word(type).option("name", name).option("id", id).option("status", status);
    io.option("every", every, CheckSpec{}.every).option("reap", reap);
  }
  bool operator==(const CheckSpec&) const = default;
};

constexpr Words<3> words_of(CheckSpec::Type /*tag*/) { return {"ttl", "tcp", "http"}; }

struct ServiceSpec {
  std::string name{};
  std::string id{};
  std::string task{};
  std::string address{};
  int port{};
  Tags tags{};
  std::string version{};  ///< The value of the meta key `version`.
  bool tag_override{};
  bool sidecar{};
  std::vector<CheckSpec> checks{};

  void fields(auto& io) {
    io.word(name).option("id", id).option("task", task).option("address", address).option("port", port);
    io.options("tag", tags).option("version", version).option("tag-override", tag_override);
    io.option("sidecar", sidecar).groups("check", checks);
  }
  bool operator==(const ServiceSpec&) const = default;
};

/// Its TCP and HTTP checks probe its own address and port.
Service to_service(const ServiceSpec& spec);
Check to_check(const CheckSpec& spec, const std::string& endpoint);

/// `address:port`, and the URL that an HTTP check asks there.
std::string endpoint_of(const std::string& address, int port);
inline std::string url_of(const std::string& endpoint) { return "http://" + endpoint; }

}  // namespace consul_sync::mocks
