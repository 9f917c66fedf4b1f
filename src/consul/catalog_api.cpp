#include "consul/catalog_api.h"

#include <limits>
#include <map>

#include <fmt/format.h>

#include "base/encodings.h"
#include "base/object_splitter.h"
#include "base/polling.h"
#include "consul/endpoint.h"
#include "consul/reply_fields.h"
#include "consul/status.h"
#include "model/external.h"

namespace consul_sync::consul {
namespace {

constexpr auto http_get = HttpRequest::Method::get;
constexpr auto http_put = HttpRequest::Method::put;

template <class Visit>
void for_each_item(const std::optional<element>& list, Visit visit) {
  if (!list) return;
  const array items = list->get_array().value();
  for (const auto item : items) visit(Fields{item});
}

NodeEntry read_node_entry(const Fields& json) {
  NodeEntry entry{{json.required("Node"), json.text("Address")}, json.text("ID"), json.index()};
  if (const auto meta = json.find("Meta")) ValueReader::read(*meta, entry.node.meta);
  if (const auto tagged = json.find("TaggedAddresses"))
    ValueReader::read(*tagged, entry.node.tagged_addresses);
  return entry;
}

CheckEntry read_check_entry(const Fields& json) {
  const auto definition = json.find("Definition");
  return {read_check(json), json.text("ServiceName"), definition ? simdjson::minify(*definition) : "",
          json.index()};
}

using NodesByName = std::map<NodeName, NodeEntry>;

Result<NodesByName> parse_nodes(const HttpReply& reply) {
  return parse_with(reply.body, [](element json) {
    NodesByName nodes;
    for_each_item(json,
                  [&](const Fields& node) { nodes.emplace(node.required("Node"), read_node_entry(node)); });
    return nodes;
  });
}

/// Reads the dump one node at a time as it arrives, because a parsed document takes several times its text.
///
/// The dump lacks the nodes' own indexes, and from Consul 1.16.1 it adds meta that is not stored. So each
/// node is taken from `stored`. One that is not in the dump has an agent.
class DumpReader {
 public:
  explicit DumpReader(NodesByName stored) : stored_(std::move(stored)) {}

  void add(std::string_view piece) {
    const auto read = [this](element json) { return read_node(Fields{json}); };
    for (const auto& node : splitter_.add(piece)) {
      if (status_) status_ = parse_with(node.text, read, parser_);
    }
  }

  Result<CatalogListing> finish() && {
    if (!status_ || !(splitter_.is_whole_list() || splitter_.is_null())) return not_consuls_json();
    for (const auto& [name, entry] : stored_) listing_.nodes_with_agents.push_back(name);
    return std::move(listing_);
  }

 private:
  Result<> read_node(const Fields& dumped) {
    // Such a node is another cluster's.
    if (!dumped.text("PeerName").empty()) return {};
    auto& entries = listing_.entries;
    const auto as_stored = stored_.extract(dumped.required("Node"));
    const auto& entry =
        entries.nodes.emplace_back(as_stored ? std::move(as_stored.mapped()) : read_node_entry(dumped));
    for_each_item(dumped.find("Services"), [&](const Fields& service) {
      entries.services.push_back({entry.node.name, read_service(service), service.index()});
    });
    for_each_item(dumped.find("Checks"),
                  [&](const Fields& check) { entries.checks.push_back(read_check_entry(check)); });
    return {};
  }

  NodesByName stored_;
  simdjson::dom::parser parser_;
  ObjectSplitter splitter_{std::numeric_limits<std::size_t>::max()};
  CatalogListing listing_;
  Result<> status_;
};

TransactionReply read_transaction_reply(element json) {
  TransactionReply reply;
  for_each_item(Fields{json}.find("Errors"), [&](const Fields& error) {
    const auto index = error.find("OpIndex");
    reply.refusals.push_back({index ? index->get_uint64().value() : 0, error.text("What")});
  });
  for_each_item(Fields{json}.find("Results"), [&, &written = reply.written](const Fields& result) {
    if (result.has("Node")) written.nodes.push_back(read_node_entry(result.nested("Node")));
    if (result.has("Check")) written.checks.push_back(read_check_entry(result.nested("Check")));
    if (result.has("Service")) {
      written.services.push_back(
          {{}, read_service(result.nested("Service")), result.nested("Service").index()});
    }
  });
  return reply;
}

void ignore_reply(const HttpReply& /*reply*/) {}

std::optional<Probe> read_probe(const Fields& definition) {
  const auto value_of = [&]<class Value>(std::string_view key, Value value) {
    if (const auto given = definition.find(key)) ValueReader::read(*given, value);
    return value;
  };
  const ProbeTls tls{definition.text("TLSServerName"), value_of("TLSSkipVerify", false)};
  if (const auto url = definition.text("HTTP"); !url.empty()) {
    return HttpProbe{url,
                     definition.text("Method"),
                     value_of("Header", HttpProbe{}.headers),
                     definition.text("Body"),
                     value_of("DisableRedirects", false),
                     tls};
  }
  if (const auto target = definition.text("TCP"); !target.empty())
    return TcpProbe{target, value_of("TCPUseTLS", false), tls};
  if (const auto target = definition.text("GRPC"); !target.empty())
    return GrpcProbe{target, value_of("GRPCUseTLS", false), tls};
  return {};
}

/// Consul's refusal ends in `must be between [15s=24h0m0s]`.
std::optional<Duration> shortest_ttl_in(std::string_view refusal) {
  constexpr std::string_view before = "must be between [";
  const auto found = refusal.find(before);
  if (found == std::string_view::npos) return {};
  refusal.remove_prefix(found + before.size());
  return parse_duration(refusal.substr(0, refusal.find('=')));
}

}  // namespace

std::optional<Check> defined_check(const CheckEntry& entry) {
  const auto read = [&](element json) -> std::optional<Check> {
    const Fields definition{json};
    auto probe = read_probe(definition);
    if (!probe) return {};
    const auto interval = definition.duration("Interval");
    return Check{.name = entry.state.name,
                 .probe = std::move(*probe),
                 .interval = interval == Duration::zero() ? external::default_interval : interval,
                 .timeout = definition.duration("Timeout"),
                 .notes = entry.state.notes,
                 .deregister_critical_after = definition.duration("DeregisterCriticalServiceAfter"),
                 .id = entry.state.id};
  };
  return parse_with(entry.definition, read).value_or(std::nullopt);
}

// No public endpoint lists services without a request for each node or name. The dump is what Consul's own UI
// reads.
Result<CatalogListing> CatalogApi::list() {
  auto nodes = send({http_get, "/v1/catalog/nodes"}).and_then(parse_nodes);
  if (!nodes) return fail(nodes.error());
  const auto without_agent = fmt::format(R"(not (Checks.CheckID == "{}"))", external::agent_check_id().str());
  DumpReader reader{std::move(*nodes)};
  const auto dump = send({.target = "/v1/internal/ui/nodes?consistent&filter=" + escape(without_agent),
                          .on_body = [&](std::string_view piece) { reader.add(piece); }});
  if (!dump) return fail(dump.error());
  reader.add(dump->body);
  auto listing = std::move(reader).finish();
  if (listing) listing->filtered_by_acls = dump->filtered_by_acls;
  return listing;
}

// The datacenters come in order of distance, so the agent's own is the first. The request needs no ACL rule.
Result<std::string> CatalogApi::datacenter() {
  return send({http_get, "/v1/catalog/datacenters"}).and_then([](const HttpReply& reply) {
    return parse_with(reply.body, [](element json) { return std::string{json.at(0).get_string().value()}; });
  });
}

Result<bool> CatalogApi::has_passing_instance(const std::string& service) {
  return send({http_get, fmt::format("/v1/health/service/{}?passing", escape(service))})
      .and_then([](const HttpReply& reply) {
        return parse_with(reply.body, [](element json) { return json.get_array().value().size() > 0; });
      });
}

Result<TransactionReply> CatalogApi::transact(std::span<const std::string> operations) {
  constexpr int rolled_back = 409;
  const auto reply =
      send({http_put, "/v1/txn", fmt::format("[{}]", fmt::join(operations, ","))}, rolled_back);
  if (!reply) return fail(reply.error());
  auto parsed = parse_with(reply->body, read_transaction_reply);
  // The client cuts a long error short, and then the reply tells only that nothing was written.
  if (reply->status == rolled_back && (!parsed || parsed->refusals.empty()))
    return fail(interpret(reply->status, reply->body).error());
  return parsed;
}

Result<bool> CatalogApi::may_read_all_services() {
  const auto reply = send({http_get, "/v1/agent/health/service/name/_any-name-at-all"}, 404);
  if (!reply && reply.error().kind != Error::Kind::denied) return fail(reply.error());
  return reply.has_value();
}

Result<std::string> CatalogApi::create_session(Duration ttl, Duration lock_delay) {
  const auto create = [&](Duration with_ttl) {
    return send({http_put, "/v1/session/create",
                 fmt::format(R"({{"Name":"consul-sync","TTL":"{}","LockDelay":"{}"}})",
                             format_duration(with_ttl), format_duration(lock_delay))});
  };
  auto created = create(ttl);
  if (const auto shortest = created ? std::nullopt : shortest_ttl_in(created.error().message))
    created = create(*shortest);
  return created.and_then([](const HttpReply& reply) {
    return parse_with(reply.body, [](element json) { return Fields{json}.required("ID"); });
  });
}

Result<> CatalogApi::renew_session(const std::string& session) {
  return send({http_put, "/v1/session/renew/" + escape(session)}).map(ignore_reply);
}

Result<> CatalogApi::destroy_session(const std::string& session) {
  return send({http_put, "/v1/session/destroy/" + escape(session)}).map(ignore_reply);
}

Result<LockEntry> CatalogApi::read_lock(const std::string& key) {
  return send({http_get, "/v1/kv/" + key}, 404).and_then([](const HttpReply& reply) -> Result<LockEntry> {
    if (reply.status == 404) return LockEntry{};
    return parse_with(reply.body, [](element json) {
      const Fields entry{json.at(0).value()};
      return LockEntry{entry.text("Session"), from_base64(entry.text("Value")).value_or("")};
    });
  });
}

Result<bool> CatalogApi::acquire(const Fence& lock, std::string value) {
  return send({http_put, fmt::format("/v1/kv/{}?acquire={}", lock.key, escape(lock.session)),
               std::move(value)})
      .map([](const HttpReply& reply) { return reply.body.starts_with("true"); });
}

Result<> CatalogApi::release(const Fence& lock) {
  return send({http_put, fmt::format("/v1/kv/{}?release={}", lock.key, escape(lock.session))})
      .map(ignore_reply);
}

// Every write is conditional, so one that is repeated cannot take effect twice.
Result<HttpReply> CatalogApi::send(const HttpRequest& request, int also_accepted) {
  for (Polling polling{is_busy_ ? Duration{} : patience_};; polling.pause()) {
    auto reply = transport_->send(request);
    is_busy_ = reply && (reply->status == 429 || reply->status == 503);
    if (is_busy_ && !polling.is_over()) continue;
    if (!reply || reply->status == also_accepted) return reply;
    return interpret(reply->status, reply->body).map([&] { return std::move(*reply); });
  }
}

}  // namespace consul_sync::consul
