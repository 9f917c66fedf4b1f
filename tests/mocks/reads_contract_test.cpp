// The catalog's reads and their parameters. Each contract must hold on the fake and on the real agent.

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/encodings.h"
#include "mocks/subject.h"
#include "support/eventually.h"

namespace consul_sync::testing {
namespace {

/// Returns one field of each item of a list, sorted and joined by spaces; or the status, if that is not 200.
std::string column_of(const Subject& agent, const std::string& target, const std::string& pointer) {
  const auto reply = agent.send("GET", target);
  if (reply.status != 200) return std::to_string(reply.status);
  std::vector<std::string> values;
  for (const auto& item : nlohmann::json::parse(reply.body))
    values.push_back(item.at(nlohmann::json::json_pointer{pointer}).get<std::string>());
  std::ranges::sort(values);
  return fmt::format("{}", fmt::join(values, " "));
}

/// The service `shop` gets a passing and a critical instance on the agent, and a passing one on another node.
void register_shop(const Subject& agent) {
  REQUIRE(agent.add(R"({"ID":"a","Name":"shop","Port":1,"Tags":["v1","Blue"],"Meta":{"k":"x"},
                        "Check":{"TTL":"1h","Status":"passing"}})") == 200);
  REQUIRE(agent.add(R"({"ID":"b","Name":"shop","Port":2,"Tags":["v1"],"Check":{"TTL":"1h"}})") == 200);
  // Consul takes these keys in any case.
  REQUIRE(agent.put("/v1/catalog/register", R"({"node":"ext","address":"192.0.2.1","nodemeta":{"rack":"7"},
      "service":{"id":"c","service":"shop","port":3,"tags":["v2"],"meta":{"id":"y"}},
      "check":{"checkid":"up","name":"up","serviceid":"c","status":"passing"}})") == 200);
  REQUIRE(eventually([&] { return column_of(agent, "/v1/health/checks/shop", "/ServiceID") == "a b c"; }));
}

CONTRACT(catalog_reads, "reads by name cover every node, and follow their parameters") {
  register_shop(agent);
  const struct {
    const char* target;
    const char* pointer;
    const char* expected;
  } rows[] = {
      {"/v1/health/service/shop", "/Service/ID", "a b c"},
      {"/v1/health/service/SHOP?passing", "/Service/ID", "a c"},
      {"/v1/health/service/shop?passing=True&dc=dc1", "/Service/ID", "a c"},
      {"/v1/health/service/shop?passing=0", "/Service/ID", "a b c"},
      {"/v1/health/service/shop?passing=yes", "", "400"},
      {"/v1/health/service/shop?tag=v1", "/Service/ID", "a b"},
      {"/v1/health/service/shop?tag=v1&tag=blue", "/Service/ID", "a"},
      {"/v1/health/service/shop?node-meta=rack:7", "/Service/Meta/id", "y"},
      {"/v1/health/service/shop?node-meta=rack:8", "", ""},
      {"/v1/health/service/shop?dc=elsewhere", "", "500"},
      {"/v1/health/service/none", "", ""},
      {"/v1/health/service/", "", "400"},
      {"/v1/catalog/service/shop", "/ServiceID", "a b c"},
      {"/v1/catalog/service/shop?tag=v2", "/Address", "192.0.2.1"},
      {"/v1/catalog/service/shop?filter=ServicePort==2", "/ServiceID", "b"},
      {"/v1/catalog/nodes?filter=Node==ext", "/Meta/rack", "7"},
      {"/v1/catalog/nodes?node-meta=rack:7", "/Node", "ext"},
      {"/v1/health/checks/shop?node-meta=rack:7", "/CheckID", "up"},
      {"/v1/health/node/ext?filter=Status==critical", "", ""},
      {"/v1/health/state/critical", "/ServiceID", "b"},
      {"/v1/health/state/any", "/CheckID", "serfHealth service:a service:b up"},
  };
  for (const auto& row : rows)
    CHECK_MESSAGE(column_of(agent, row.target, row.pointer) == row.expected, std::string{row.target});

  CHECK(agent.keys("/v1/catalog/node/ext", "/Services") == "c");
  CHECK(agent.at("/v1/catalog/services?node-meta=rack:7", "") == R"({"shop":["v2"]})");
  CHECK(agent.at("/v1/status/leader", "").starts_with(R"("127.0.0.1:)"));
  CHECK(agent.put("/v1/catalog/deregister", R"({"node":"ext","serviceid":"c"})") == 200);
  CHECK(column_of(agent, "/v1/catalog/service/shop", "/ServiceID") == "a b");
  CHECK(column_of(agent, "/v1/catalog/nodes?filter=Node==ext", "/Node") == "ext");
}

CONTRACT(filters, "a filter has or, not, brackets and every comparison") {
  register_shop(agent);
  const struct {
    const char* filter;
    const char* expected;
  } rows[] = {
      {"Service.Port == 1 or Service.Port == 3", "a c"},
      {"Service.Port == 3 or Service.Port == 1 and v2 in Service.Tags", "c"},
      {"not (Service.Port == 1 or Service.Port == 3)", "b"},
      {"Service.Tags contains v2", "c"},
      {"Service.Tags not contains v2", "a b"},
      {R"("Blue" not in Service.Tags)", "b c"},
      {"k in Service.Meta", "a"},
      {R"(Service.Meta["k"] == `x`)", "a"},
      {"Service.Meta is empty", "b"},
      {"Service.Meta is not empty", "a c"},
      {R"(Service.ID not matches "^[ab]")", "c"},
      {"Checks.Status == critical", "b"},
      {"Checks.Status != critical", "a b c"},  // The node's own check is one of them.
      {"not Checks.Status == critical", "a c"},
      {"Nothing == 1", "500"},
      {"Service.Port == 1 or", "500"},
      {"(Service.Port == 1", "500"},
  };
  for (const auto& row : rows) {
    const auto target =
        "/v1/health/service/shop?filter=" + percent_encoded(row.filter, [](char) { return false; });
    CHECK_MESSAGE(column_of(agent, target, "/Service/ID") == row.expected, std::string{row.filter});
  }
}

CONTRACT(go_booleans, "maintenance mode takes each of Go's spellings of a boolean") {
  REQUIRE(agent.add(R"({"name":"web"})") == 200);
  CHECK(agent.put("service/maintenance/web?enable=True") == 200);
  CHECK(agent.keys("checks") == "_service_maintenance:web");
  CHECK(agent.put("service/maintenance/web?enable=yes") == 400);
  CHECK(agent.put("service/maintenance/web?enable=F") == 200);
  CHECK(agent.keys("checks").empty());
}

}  // namespace
}  // namespace consul_sync::testing
