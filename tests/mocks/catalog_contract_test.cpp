// What the catalog target relies on from Consul 1.7. Each contract must hold on the fake and on the real
// server.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "consul/endpoint.h"
#include "mocks/subject.h"

namespace consul_sync::testing {
namespace {

using TxnOps = std::vector<std::string>;
constexpr auto external_services = "/v1/catalog/node-services/ext";
constexpr auto external_checks = "/v1/health/node/ext";

std::string node_op(const std::string& verb, const std::string& more = "") {
  return fmt::format(R"({{"Node":{{"Verb":"{}","Node":{{"Node":"ext","Address":"192.0.2.1"{}}}}}}})", verb,
                     more);
}

std::string service_op(const std::string& verb, const std::string& id, const std::string& more = "",
                       const std::string& node = "ext") {
  return fmt::format(R"({{"Service":{{"Verb":"{}","Node":"{}","Service":{{"ID":"{}","Service":"db"{}}}}}}})",
                     verb, node, id, more);
}

std::string check_op(const std::string& verb, const std::string& more = "") {
  return fmt::format(
      R"({{"Check":{{"Verb":"{}","Check":{{"Node":"ext","CheckID":"c","ServiceID":"db","ServiceName":"db"{}}}}}}})",
      verb, more);
}

/// Returns the status, and then the index of each refused operation or the kind of each result.
std::string transact(const Subject& server, const TxnOps& operations,
                     const std::optional<Secret>& token = {}) {
  const auto reply = server.send("PUT", "/v1/txn", fmt::format("[{}]", fmt::join(operations, ",")), token);
  auto summary = std::to_string(reply.status);
  if (reply.status != 200 && reply.status != 409) return summary;
  const auto json = nlohmann::json::parse(reply.body);
  for (const auto& error : json["Errors"]) summary += " " + error["OpIndex"].dump();
  for (const auto& result : json["Results"]) summary += " " + result.begin().key();
  return summary;
}

void fill_catalog(const Subject& server) {
  REQUIRE(transact(server, {node_op("cas"), service_op("cas", "db"),
                            check_op("cas", R"(,"Status":"passing","Output":"up")")}) ==
          "200 Node Service Check");
}

std::string at_index(const std::string& index) { return R"(,"ModifyIndex":)" + index; }

CONTRACT(compare_and_set,
         "a conditional write needs the entry's index, and a failure rolls everything back") {
  fill_catalog(agent);
  const auto index = agent.at(external_services, "/Services/0/ModifyIndex");
  for (const auto& stale :
       {node_op("cas"), service_op("cas", "DB"), check_op("cas"), service_op("cas", "db", at_index("1")),
        service_op("cas", "absent", at_index(index)), service_op("delete-cas", "db", at_index("1")),
        check_op("delete-cas", at_index("1")), node_op("delete-cas", at_index("1"))}) {
    CAPTURE(stale);
    CHECK(transact(agent, {service_op("cas", "new"), stale}) == "409 1");
  }
  CHECK(agent.at(external_services, "/Services/1") == "absent");
  CHECK(agent.send("PUT", "/v1/txn", "[" + check_op("cas") + "]").body.find("index is stale") !=
        std::string::npos);

  CHECK(transact(agent, {service_op("cas", "db", at_index(index))}) == "200 Service");
  CHECK(agent.at(external_services, "/Services/0/ModifyIndex") == index);
  CHECK(transact(agent, {service_op("cas", "DB", at_index(index))}) == "200 Service");
  CHECK(agent.at(external_services, "/Services/0/ID") == R"("DB")");
}

CONTRACT(swallowed_errors,
         "a service that cannot be written is skipped in silence, and some fields are dropped") {
  fill_catalog(agent);
  const std::string bad_meta = R"(,"Port":9,"Meta":{"a b":"c"})";
  CHECK(transact(agent, {service_op("cas", "a", "", "no-node"), service_op("cas", "b", bad_meta)}) == "200");
  CHECK(transact(agent, {service_op("set", "db", bad_meta)}) == "200 Service");
  CHECK(agent.at(external_services, "/Services/0/Port") == "0");

  CHECK(transact(agent,
                 {service_op("set", "db",
                             R"(,"Kind":"mesh-gateway","Port":1,"TaggedAddresses":{"wan":{"Address":"a"}})"),
                  check_op("set", R"(,"Type":"tcp")")}) == "200 Service Check");
  CHECK(agent.at(external_services, "/Services/0/Kind") == "absent");
  CHECK(agent.at(external_services, "/Services/0/TaggedAddresses") == "absent");
  CHECK(agent.at(external_checks, "/0/Type") == R"("")");
}

CONTRACT(whole_entries, "a write replaces the whole entry, and a removal takes along what depends on it") {
  fill_catalog(agent);
  CHECK(transact(agent, {check_op("set")}) == "200 Check");
  CHECK(agent.at(external_checks, "/0/Status") + agent.at(external_checks, "/0/Output") == R"("critical""")");

  CHECK(transact(agent, {service_op("delete", "db")}) == "200");
  CHECK(agent.at(external_checks, "/0") == "absent");
  CHECK(transact(agent, {check_op("set")}) == "409 0");

  REQUIRE(agent.put("/v1/catalog/register",
                    R"({"Node":"ext","Address":"a","SkipNodeUpdate":true,"Service":{"Service":"db"}})") ==
          200);
  CHECK(agent.at(external_services, "/Node/Address") == R"("192.0.2.1")");
  REQUIRE(agent.put("/v1/catalog/deregister", R"({"Node":"ext","ServiceID":""})") == 200);
  CHECK(agent.at(external_services, "/Node") == "null");
}

CONTRACT(transaction_limits, "a transaction holds 64 operations and 512 KiB") {
  CHECK(transact(agent, TxnOps(64, node_op("set"))).starts_with("200"));
  CHECK(transact(agent, TxnOps(65, node_op("set"))) == "413");
  // The server may close the connection while the body is still being sent, and the client then sees no
  // status.
  const auto too_large = transact(agent, {service_op("set", std::string(std::size_t{512} * 1024, 'x'))});
  CHECK((too_large == "413" || too_large == "0"));
  CHECK(transact(agent, {service_op("set", std::string(std::size_t{500} * 1024, 'x'))}).starts_with("200"));
}

CONTRACT(dump, "the dump has the nodes with no agent, with their entries' indexes") {
  fill_catalog(agent);
  const auto target =
      "/v1/internal/ui/nodes?consistent&filter=" + consul::escape(R"(not (Checks.CheckID == "serfHealth"))");
  CHECK(agent.at(target, "/0/Node") == R"("ext")");
  CHECK(agent.at(target, "/1") == "absent");
  CHECK(agent.at(target, "/0/Services/0/ModifyIndex") ==
        agent.at(external_services, "/Services/0/ModifyIndex"));
  CHECK(agent.at(target, "/0/Checks/0/Output") == R"("up")");
  CHECK(agent.at("/v1/catalog/nodes", "/1/ModifyIndex") != "absent");
}

CONTRACT(catalog_acls, "ACLs refuse single operations, and hide services", .acls = true) {
  fill_catalog(agent);
  const auto narrow = agent.make_token({.services = {{"web", Access::write}}, .node = Access::read});
  CHECK(transact(agent,
                 {node_op("set"),
                  R"({"Service":{"Verb":"set","Node":"ext","Service":{"ID":"web","Service":"web"}}})",
                  check_op("set")},
                 narrow) == "409 0 2");
  CHECK(agent.at(external_services, "/Services/0", narrow) == "absent");
  CHECK(agent.send("GET", "health/service/name/any", "", narrow).status == 403);
  CHECK(agent
            .send("GET", "health/service/name/any", "",
                  agent.make_token({.service_prefixes = {{"", Access::read}}}))
            .status == 404);
}

CONTRACT(locks, "one session holds a lock, and only it passes the fence") {
  const auto new_session = [&] {
    return nlohmann::json::parse(
               agent.send("PUT", "/v1/session/create", R"({"TTL":"1h","LockDelay":"1m"})").body)["ID"]
        .get<std::string>();
  };
  const auto lock = [&](const std::string& query) {
    return agent.send("PUT", "/v1/kv/k?" + query, "me").body.starts_with("true");
  };
  const auto fenced = [&](const std::string& session) {
    return transact(agent,
                    {fmt::format(R"({{"KV":{{"Verb":"check-session","Key":"k","Session":"{}"}}}})", session),
                     node_op("set")})
        .substr(0, 5);
  };
  const auto first = new_session();
  const auto second = new_session();
  CHECK(agent.send("GET", "/v1/kv/k").status == 404);
  CHECK(lock("acquire=" + first));
  CHECK_FALSE(lock("acquire=" + second));
  CHECK(agent.at("/v1/kv/k", "/0/Value") == R"("bWU=")");
  CHECK(fenced(first).starts_with("200"));
  CHECK(fenced(second) == "409 0");

  CHECK(lock("release=" + first));
  CHECK(lock("acquire=" + second));
  CHECK(agent.put("/v1/session/renew/" + second) == 200);
  CHECK(agent.put("/v1/session/destroy/" + second) == 200);
  CHECK(agent.put("/v1/session/renew/" + second) == 404);
  CHECK(agent.at("/v1/kv/k", "/0/Session") == "absent");
  CHECK_FALSE(lock("acquire=" + first));
  CHECK(agent.put("/v1/session/create", R"({"TTL":"9s"})") == 500);
}

}  // namespace
}  // namespace consul_sync::testing
