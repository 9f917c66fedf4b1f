#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/scanning.h"
#include "consul/client.h"
#include "consul/nodes.h"
#include "consul/replies.h"
#include "consul/status.h"
#include "consul_sync/connect.h"
#include "model/body.h"
#include "model/tenancy.h"

namespace consul_sync {
namespace consul {
namespace {

using Method = HttpRequest::Method;

class HttpAgent final : public Agent {
 public:
  explicit HttpAgent(AgentConfig config, std::optional<Credentials> last_good = {})
      : client_(std::move(config), std::move(last_good)) {}

  Result<std::vector<Service>> services(const Secret& token) override {
    const auto reply = get({.method = Method::get, .target = "/v1/agent/services", .token = token});
    services_were_filtered_ = reply && reply->filtered_by_acls;
    return parse_reply(reply, parse_services);
  }

  Result<std::vector<CheckState>> checks(const Secret& token) override {
    return read("/v1/agent/checks", token, parse_checks);
  }

  // This never sends `replace-existing-checks`, which would end maintenance mode and remove others' checks.
  Result<> register_service(const Service& service) override {
    const auto& config = client_.config();
    if (!same_tenancy(service.consul_namespace, config.consul_namespace) ||
        !same_tenancy(service.partition, config.partition)) {
      return fail(
          Error::Kind::invalid,
          "its namespace or partition is not the connection's, where it would never be listed or removed");
    }
    auto body = register_body_with_sidecar_token(service);
    if (!body) return fail(body.error());
    const auto reply = client_.send({.method = Method::put,
                                     .target = "/v1/agent/service/register",
                                     .body = std::move(*body),
                                     .token = service.token,
                                     .token_in_body = service.sidecar ? service.sidecar->token : Secret{}});
    if (!reply) return fail(reply.error());
    return interpret(reply->status, reply->body);
  }

  Result<> register_check(const ServiceId& service, const Check& check, const Secret& token) override {
    return register_body(service, check).and_then([&](std::string body) {
      return write("/v1/agent/check/register", token, std::move(body));
    });
  }

  Result<> deregister_service(const ServiceId& id, const Secret& token) override {
    return write("/v1/agent/service/deregister/" + escape(id.str()), token, {}, interpret_removal);
  }

  Result<> deregister_check(const CheckId& id, const Secret& token) override {
    return write("/v1/agent/check/deregister/" + escape(id.str()), token, {}, interpret_removal);
  }

  Result<> update_ttl(const CheckId& id, Health health, const std::string& output,
                      const Secret& token) override {
    return write("/v1/agent/check/update/" + escape(id.str()), token, ttl_update_body(health, output));
  }

  Result<> set_maintenance(const ServiceId& id, const std::optional<std::string>& reason,
                           const Secret& token) override {
    const auto query = reason ? "?enable=true&reason=" + escape(*reason) : "?enable=false";
    return write("/v1/agent/service/maintenance/" + escape(id.str()) + query, token, {});
  }

  Result<NodeName> node_name() override { return read("/v1/agent/self", {}, parse_node_name); }

  Result<std::vector<NodeName>> nodes() { return read("/v1/catalog/nodes", {}, parse_node_names); }

  Result<std::string> own_address() { return read("/v1/agent/self", {}, parse_own_address); }

  Result<std::vector<std::string>> members() { return read("/v1/agent/members", {}, parse_member_addresses); }

  Result<CatalogNode> catalog(const NodeName& node) override {
    auto node_services = read(path_of(Watch::Topic::services, node), {}, parse_catalog_services);
    if (!node_services) return fail(node_services.error());
    auto node_checks = read(path_of(Watch::Topic::checks, node), {}, parse_catalog_checks);
    if (!node_checks) return fail(node_checks.error());
    return CatalogNode{std::move(*node_services), std::move(*node_checks)};
  }

  // Only the index matters, so any server may answer, and a filter that matches nothing keeps it short.
  Result<std::uint64_t> watch(const Watch& query) override {
    const bool of_services = query.topic == Watch::Topic::services;
    const auto target =
        fmt::format("{}?stale&index={}&wait={}ms&filter={}", path_of(query.topic, query.node), query.index,
                    std::chrono::ceil<std::chrono::milliseconds>(query.wait).count(),
                    escape(of_services ? R"(ID == "")" : R"(CheckID == "")"));
    // The agent adds up to a sixteenth to the wait.
    const auto reply =
        get({.method = Method::get, .target = target, .timeout = query.wait + query.wait / 16});
    if (!reply) return fail(reply.error());
    if (of_services) {
      if (const auto node = parse_catalog_services(reply->body); !node) return fail(node.error());
    }
    const auto index = parse_number<std::uint64_t>(reply->index);
    if (!index) return fail(Error::Kind::garbled, "the reply has no X-Consul-Index");
    return std::max<std::uint64_t>(*index, 1);
  }

  Result<bool> reload_credentials() override { return client_.reload(); }

  [[nodiscard]] std::unique_ptr<Agent> another_connection() const override {
    return std::make_unique<HttpAgent>(client_.config(), client_.credentials());
  }

  void cancel() override { client_.cancel(); }

  [[nodiscard]] bool has_token() const override {
    if (const auto in_use = client_.credentials()) return !in_use->token.empty();
    const auto configured = read_credentials(client_.config(), false);
    return configured && !configured->token.empty();
  }

  [[nodiscard]] bool services_were_filtered() const override { return services_were_filtered_; }

 private:
  static std::string path_of(Watch::Topic topic, const NodeName& node) {
    return (topic == Watch::Topic::services ? "/v1/catalog/node-services/" : "/v1/health/node/") +
           escape(node.str());
  }

  Result<HttpReply> get(HttpRequest request) {
    auto reply = client_.send(std::move(request));
    if (!reply) return reply;
    if (auto status = interpret(reply->status, reply->body); !status)
      return fail(with_address(status.error()));
    return reply;
  }

  template <class T>
  Result<T> read(std::string target, const Secret& token, Result<T> (*parse)(const std::string&)) {
    return parse_reply(get({.method = Method::get, .target = std::move(target), .token = token}), parse);
  }

  template <class T>
  Result<T> parse_reply(const Result<HttpReply>& reply, Result<T> (*parse)(const std::string&)) const {
    if (!reply) return fail(reply.error());
    return parse(reply->body).map_error([&](Error error) {
      error = with_address(error);
      if (error.kind == Error::Kind::garbled) {
        error.message += "; check that the address (CONSUL_HTTP_ADDR) is the agent's HTTP port, usually 8500";
      }
      return error;
    });
  }

  Result<> write(std::string target, const Secret& token, std::string body,
                 Result<> (*meaning)(int, std::string_view) = interpret) {
    const auto reply = client_.send({Method::put, std::move(target), std::move(body), token});
    if (!reply) return fail(reply.error());
    return meaning(reply->status, reply->body);
  }

  // A read most often fails because the address is wrong, so its error names the address.
  [[nodiscard]] Error with_address(const Error& error) const {
    return {error.kind, fmt::format("{} (at {})", error.message, client_.address())};
  }

  Client client_;
  bool services_were_filtered_{};
};

}  // namespace

Result<std::vector<NodeName>> list_nodes(AgentConfig config) { return HttpAgent{std::move(config)}.nodes(); }

Result<std::string> node_address(AgentConfig config) { return HttpAgent{std::move(config)}.own_address(); }

Result<std::vector<std::string>> member_addresses(AgentConfig config) {
  return HttpAgent{std::move(config)}.members();
}

}  // namespace consul

std::unique_ptr<Agent> connect(AgentConfig config) {
  return std::make_unique<consul::HttpAgent>(std::move(config));
}

}  // namespace consul_sync
