#include "target/catalog/transactions.h"

#include <algorithm>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "consul/catalog_bodies.h"
#include "model/marks.h"
#include "plan/external_nodes.h"

namespace consul_sync::catalog {
namespace {

using consul::CatalogApi;

/// One transaction, as it is put together.
class Transaction {
 public:
  struct Step {
    consul::Operation operation;
    std::vector<std::size_t> changes;  ///< The changes that need it. Only a node's write is shared.
  };

  explicit Transaction(const std::optional<consul::Fence>& fence) : first_step_(fence ? 1 : 0) {
    if (fence) add_json(consul::fence_json(*fence));
  }

  /// Returns false, and adds nothing, if the change does not fit or touches an entry that is written already.
  bool add(std::size_t change, Stage stage) {
    auto& operations = stage.operations;
    std::vector<std::string> encoded;
    std::optional<std::size_t> shared;
    if (const auto found = steps_by_entry_.find(entry_key(operations.front()));
        found != steps_by_entry_.end() &&
        write_same_node(operations.front(), steps_[found->second].operation)) {
      shared = found->second;
      operations.erase(operations.begin());
    }
    auto bytes = bytes_;
    for (const auto& operation : operations) {
      if (steps_by_entry_.contains(entry_key(operation))) return false;
      bytes += encoded.emplace_back(consul::operation_json(operation)).size() + 1;
    }
    if (json_.size() + encoded.size() > CatalogApi::most_operations || bytes >= CatalogApi::most_bytes)
      return false;

    if (shared) steps_[*shared].changes.push_back(change);
    for (std::size_t i = 0; i < operations.size(); ++i) {
      steps_by_entry_.emplace(entry_key(operations[i]), steps_.size());
      steps_.push_back({std::move(operations[i]), {change}});
      add_json(std::move(encoded[i]));
    }
    changes_.push_back(change);
    if (!stage.is_last) unfinished_.push_back(change);
    return true;
  }

  [[nodiscard]] const std::vector<std::string>& json() const { return json_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] const std::vector<std::size_t>& changes() const { return changes_; }
  /// The changes that have a further stage.
  [[nodiscard]] const std::vector<std::size_t>& unfinished() const { return unfinished_; }

  /// Returns the step at an index of Consul's, or null for the fence.
  [[nodiscard]] const Step* step_at(std::size_t index) const {
    return index >= first_step_ && index < json_.size() ? &steps_[index - first_step_] : nullptr;
  }

 private:
  using EntryKey = std::pair<std::size_t, std::string>;

  static EntryKey entry_key(const consul::Operation& operation) {
    return {operation.entry.index(),
            std::visit([](const auto& entry) { return key_of(entry); }, operation.entry)};
  }

  static bool write_same_node(const consul::Operation& a, const consul::Operation& b) {
    const auto* entry = std::get_if<consul::NodeEntry>(&a.entry);
    return entry != nullptr && node_changes(entry->node, std::get<consul::NodeEntry>(b.entry).node).empty();
  }

  void add_json(std::string json) {
    bytes_ += json.size() + 1;
    json_.push_back(std::move(json));
  }

  std::size_t first_step_;
  std::vector<std::string> json_;
  std::size_t bytes_{};
  std::vector<Step> steps_;
  std::map<EntryKey, std::size_t> steps_by_entry_;
  std::vector<std::size_t> changes_;
  std::vector<std::size_t> unfinished_;
};

Error error_of_refusal(const std::string& reason, const consul::Operation& refused) {
  if (reason.find("index is stale") != std::string::npos) {
    return {Error::Kind::conflict,
            "someone else changed it in the catalog after it was read, so nothing was written"};
  }
  if (reason.find("Permission denied") == std::string::npos)
    return {Error::Kind::rejected, "the catalog refused it: " + printable(reason)};
  const auto* node = std::get_if<consul::NodeEntry>(&refused.entry);
  const auto* service = std::get_if<consul::ServiceEntry>(&refused.entry);
  const auto& name = node != nullptr      ? node->node.name.str()
                     : service != nullptr ? service->service.name
                                          : std::get<consul::CheckEntry>(refused.entry).service_name;
  return {Error::Kind::denied,
          fmt::format(R"(permission denied; the token needs the ACL rule {} {} {{ policy = "write" }})",
                      node != nullptr ? "node" : "service", in_quotes(name)),
          Remedy::acl_rule};
}

/// Consul 1.7 answers 200 even if it could not write a service. The results then lack the service, or have
/// the old one. They name no node, so the digest tells apart two services with one ID.
const consul::ServiceEntry* find_stored(const Service& sent,
                                        const std::deque<consul::ServiceEntry>& results) {
  const auto found = std::ranges::find_if(results, [&](const consul::ServiceEntry& result) {
    return result.service.id == sent.id && marks::same_declaration(result.service, sent) &&
           result.service.tags == sent.tags && service_field_changes(sent, result.service).empty();
  });
  return found == results.end() ? nullptr : &*found;
}

/// What the committers of all shares use.
struct CommonState {
  KnownEntries& known;
  std::vector<Result<>> results;
  std::mutex mutex{};  ///< A committer holds it all the time, except while it waits for Consul.
};

class Committer {
 public:
  Committer(const Share& share, const Change& change, const std::optional<consul::Fence>& fence,
            CommonState& common)
      : change_(change),
        fence_(fence),
        api_(*share.api),
        mutex_(common.mutex),
        known_(common.known),
        results_(common.results),
        waiting_(share.changes.begin(), share.changes.end()),
        most_changes_(share.changes.size()) {}

  void run() {
    std::unique_lock lock{mutex_};
    while (!waiting_.empty()) {
      const auto transaction = fill_transaction();
      if (transaction.changes().empty()) continue;
      lock.unlock();
      const auto reply = api_.transact(transaction.json());
      lock.lock();
      if (!reply) {
        handle_failure(transaction, reply.error());
      } else if (!reply->refusals.empty()) {
        handle_refusals(transaction, reply->refusals);
      } else {
        record(transaction, reply->written);
        most_changes_ = std::min(2 * most_changes_, results_.size());
      }
    }
  }

 private:
  Transaction fill_transaction() {
    Transaction transaction{fence_};
    for (; !waiting_.empty() && transaction.changes().size() < most_changes_; waiting_.pop_front()) {
      const auto number = waiting_.front();
      auto stage = change_(number);
      if (!stage) {
        results_[number] = fail(stage.error());
      } else if (!stage->operations.empty() && !transaction.add(number, std::move(*stage))) {
        if (!transaction.changes().empty()) break;
        results_[number] = fail(Error::Kind::invalid,
                                fmt::format("it does not fit in one transaction, which holds {} entries and "
                                            "{} KiB; give it fewer checks or tags",
                                            CatalogApi::most_operations, CatalogApi::most_bytes >> 10U));
      }
    }
    return transaction;
  }

  void handle_failure(const Transaction& transaction, const Error& error) {
    const auto& changes = transaction.changes();
    // Consul does not say which change is at fault, so they are tried in ever smaller groups.
    if (error.kind == Error::Kind::rejected && changes.size() > 1) {
      most_changes_ = changes.size() / 2;
      waiting_.insert(waiting_.begin(), changes.begin(), changes.end());
      return;
    }
    for (const auto number : changes) results_[number] = fail(error);
    if (error.kind == Error::Kind::rejected) return;
    for (const auto number : std::exchange(waiting_, {})) {
      results_[number] =
          fail(error.kind, "not tried, since the transaction before it failed: " + error.message);
    }
  }

  void handle_refusals(const Transaction& transaction,
                       const std::vector<consul::TransactionReply::Refusal>& refusals) {
    std::set<std::size_t> refused;
    for (const auto& [index, reason] : refusals) {
      const auto* step = transaction.step_at(index);
      // As with an agent that cannot be reached, nothing has changed and no service is at fault.
      if (step == nullptr) {
        return handle_failure(transaction,
                              {Error::Kind::unreachable,
                               "this process no longer holds the writer's lock, so nothing was written"});
      }
      for (const auto number : step->changes) {
        if (refused.insert(number).second) results_[number] = fail(error_of_refusal(reason, step->operation));
      }
    }
    auto again = transaction.changes();
    std::erase_if(again, [&](std::size_t number) { return refused.contains(number); });
    waiting_.insert(waiting_.begin(), again.begin(), again.end());
  }

  void record(const Transaction& transaction, const consul::Entries& written) {
    for (const auto& [operation, changes] : transaction.steps()) {
      const auto* sent = std::get_if<consul::ServiceEntry>(&operation.entry);
      if (operation.verb == consul::Operation::Verb::remove) {
        known_.erase(operation);
      } else if (const auto* stored =
                     sent != nullptr ? find_stored(sent->service, written.services) : nullptr) {
        known_.put(consul::ServiceEntry{sent->node, stored->service, stored->index});
      } else if (sent != nullptr) {
        results_[changes.front()] = fail(Error::Kind::rejected,
                                         "Consul accepted the transaction, but did not store the service as "
                                         "it was sent; its node may just have been deleted");
      }
    }
    for (const auto& entry : written.nodes) known_.put(entry);
    for (const auto& entry : written.checks) known_.put(entry);
    for (const auto number : transaction.unfinished()) {
      if (results_[number]) waiting_.push_front(number);
    }
  }

  const Change& change_;
  const std::optional<consul::Fence>& fence_;
  CatalogApi& api_;
  std::mutex& mutex_;
  KnownEntries& known_;
  std::vector<Result<>>& results_;
  std::deque<std::size_t> waiting_;
  std::size_t most_changes_;
};

}  // namespace

std::vector<Result<>> commit(std::span<const Share> shares, const Change& change,
                             const std::optional<consul::Fence>& fence, KnownEntries& known) {
  CommonState common{known, {}};
  for (const auto& share : shares) common.results.resize(common.results.size() + share.changes.size());
  const auto send = [&](const Share& share) { Committer{share, change, fence, common}.run(); };

  std::vector<std::future<void>> others;
  for (const auto& share : shares.subspan(1)) others.push_back(std::async(send, std::cref(share)));
  send(shares.front());
  for (auto& other : others) other.get();
  return std::move(common.results);
}

}  // namespace consul_sync::catalog
