#include "servers/transaction.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "front/query.h"
#include "servers/body.h"

namespace consul_sync::mocks {
namespace {

class TransactionRun {
 public:
  using Json = Store::Json;

  TransactionRun(Profile profile, const Caller& caller, const Locks& locks, Store store)
      : profile_(profile), caller_(caller), locks_(locks), store_(std::move(store)) {
    store_.begin_write();
  }

  /// Consul checks every operation's ACLs before it runs any.
  http::Reply run(const Json& operations, Store& committed) && {
    for (const auto step : {&TransactionRun::authorize, &TransactionRun::apply}) {
      auto errors = Json::array();
      for (std::size_t i = 0; i < operations.size(); ++i) {
        const auto operation = operations[i].begin();
        if (const auto done = (this->*step)(operation.key(), *operation); !done)
          errors.push_back({{"OpIndex", i}, {"What", done.error().body}});
      }
      if (!errors.empty()) return json_reply({{"Results", nullptr}, {"Errors", errors}}, 409);
    }
    committed = std::move(store_);
    return json_reply({{"Results", results_}, {"Errors", nullptr}});
  }

 private:
  // NOLINTNEXTLINE(readability-make-member-function-const): `run` needs the same type as that of `apply`.
  Answer<> authorize(const std::string& kind, const Json& operation) {
    if (kind == "KV") return {};
    const auto name = operation.at(kind).value(kind == "Check" ? "ServiceName" : "Service", "");
    if (kind == "Service" && name.empty()) return refuse(409, "Must provide service name with ID");
    if (!caller_.may_on_check(Access::write, name)) return refuse(409, "Permission denied");
    return kind == "Service" && profile_ == Profile::current ? check_name_is_kept(operation) : Answer<>{};
  }

  /// This sees the store as it was before the transaction, so an earlier deletion does not free the ID.
  [[nodiscard]] Answer<> check_name_is_kept(const Json& operation) const {
    const std::string node = operation.at("Node");
    const auto& given = operation.at("Service");
    const auto id = given.value("ID", "");
    const auto held = store_.services().find(Store::key_of(node, id));
    if (held == store_.services().end() || held->second.at("Service") == given.at("Service")) return {};
    return refuse(409, "service name does not match existing service name for service ID " + in_quotes(id) +
                           " on node " + in_quotes(node));
  }

  Answer<> apply(const std::string& kind, const Json& operation) {
    const std::string verb = operation.at("Verb");
    if (kind == "KV" && verb == "check-session") return check_session(operation);
    const bool deletes = verb == "delete" || verb == "delete-cas";
    if (!deletes && verb != "set" && verb != "cas") return refuse(409, "unknown verb " + verb);

    const auto& given = operation.at(kind);
    const std::string node = (kind == "Service" ? operation : given).at("Node");
    const auto& table = kind == "Node"      ? store_.nodes()
                        : kind == "Service" ? store_.services()
                                            : store_.checks();
    const auto key =
        Store::key_of(node, kind == "Node" ? "" : given.value(kind == "Service" ? "ID" : "CheckID", ""));
    const auto held = table.contains(key) ? table.at(key) : Json{};
    const auto index = given.value("ModifyIndex", Json(0));
    const bool is_stale = held.is_null() ? deletes || index != 0 : held["ModifyIndex"] != index;
    if (verb.ends_with("cas") && is_stale) return refuse(409, "failed to write the entry, index is stale");

    if (!deletes) return write(kind, node, given, held);
    kind == "Node"      ? store_.erase_node(key)
    : kind == "Service" ? store_.erase_service(key)
                        : store_.erase_check(key);
    return {};
  }

  Answer<> write(const std::string& kind, const std::string& node, Json given, const Json& held) {
    const auto add_result = [&](const Json& stored) { results_.push_back({{kind, stored}}); };
    if (kind == "Check") {
      given.erase("Type");
      return store_.put_check(given).map(add_result);
    }
    // The error of a service's write is swallowed. The result is then the old service, or is left out.
    const auto stored =
        kind == "Node" ? store_.put_node(given) : store_.put_service(node, given).value_or(held);
    if (!stored.is_null()) add_result(stored);
    return {};
  }

  [[nodiscard]] Answer<> check_session(const Json& operation) const {
    const auto* entry = locks_.find(operation.at("Key"));
    if (entry == nullptr || entry->session != operation.value("Session", ""))
      return refuse(409, "failed session check");
    return {};
  }

  Profile profile_;
  const Caller& caller_;
  const Locks& locks_;
  Store store_;
  Json results_ = Json::array();
};

}  // namespace

Answer<http::Reply> run_transaction(const std::string& body, Profile profile, const Caller& caller,
                                    const Locks& locks, Store& store) {
  if (body.size() > std::size_t{512} * 1024) return refuse(413, "Request body too large");
  const auto operations = parse_catalog_body(body).get<std::vector<Store::Json::object_t>>();
  if (operations.size() > 64) return refuse(413, "Transaction contains too many operations");
  if (std::ranges::any_of(operations, &Store::Json::object_t::empty))
    return refuse(400, "an operation is empty");
  for (const auto& operation : operations) {
    const auto& [kind, details] = *operation.begin();
    const auto verb = details.value("Verb", "");
    if (kind == "KV" ? verb != "check-session" : verb == "get")
      return not_modelled("the verb " + in_quotes(verb) + " for " + in_quotes(kind) + " in a transaction");
  }
  return TransactionRun{profile, caller, locks, store}.run(operations, store);
}

}  // namespace consul_sync::mocks
