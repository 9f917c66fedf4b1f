#include "target/catalog/catalog_target.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "consul/client.h"
#include "model/external.h"
#include "model/marks.h"
#include "target/catalog/election.h"

namespace consul_sync::catalog {
namespace {

Error explain_listing(Error error) {
  if (error.kind != Error::Kind::unreachable) error.message = "cannot list the catalog: " + error.message;
  return error;
}

}  // namespace

Connect over_http(AgentConfig config) {
  return [usual = std::move(config)](std::optional<Duration> timeout) {
    auto chosen = usual;
    chosen.timeout = timeout.value_or(usual.timeout);
    return std::make_unique<consul::Client>(std::move(chosen));
  };
}

CatalogTarget::CatalogTarget(Connect connect, Settings settings)
    : connect_(std::move(connect)), api_(connect_({}), settings.patience), settings_(std::move(settings)) {
  if (settings_.two_connections) second_api_.emplace(connect_({}), settings_.patience);
}

Traits CatalogTarget::traits() const {
  return {.name = "catalog",
          .place = "in the catalog",
          // This is enough for several transactions, so that few of them are left half full.
          .batch_size = second_api_ ? 1024U : 256U,
          .writes_conditionally = true,
          .elects_writer = true,
          .reaps = false,
          .holds_external_services = true};
}

std::unique_ptr<Follower> CatalogTarget::follow(TargetListener& listener, const SyncOptions& options) {
  return std::make_unique<Election>(*this, connect_, options.owner, listener);
}

void CatalogTarget::set_fence(consul::Fence fence) {
  const std::scoped_lock lock{fence_mutex_};
  fence_ = std::move(fence);
}

Result<bool> CatalogTarget::reload_credentials() {
  auto reloaded = api_.reload_credentials();
  if (reloaded && second_api_) reloaded = second_api_->reload_credentials();
  return reloaded.map([](bool /*token_changed*/) { return false; });
}

void CatalogTarget::cancel() {
  api_.cancel();
  if (second_api_) second_api_->cancel();
}

Result<Listing> CatalogTarget::list(const Secret& /*token*/) {
  if (datacenter_.empty()) {
    auto name = api_.datacenter();
    if (!name) return fail(explain_listing(name.error()));
    datacenter_ = std::move(*name);
  }
  const auto has_esm = api_.has_passing_instance("consul-esm");
  if (!has_esm) return fail(explain_listing(has_esm.error()));
  return api_.list().map_error(explain_listing).map([&](consul::CatalogListing&& entries) {
    const bool hidden = entries.filtered_by_acls;
    auto listing = known_.replace(std::move(entries));
    listing.hidden_by_acls = hidden;
    listing.datacenter = datacenter_;
    listing.esm_is_alive = *has_esm;
    return listing;
  });
}

Outcomes CatalogTarget::write(std::span<const Action* const> actions) {
  const auto results = commit(share_out(actions), [&](std::size_t i) {
    return operations_for(*actions[i], known_, settings_.ownership);
  });
  Outcomes outcomes;
  for (std::size_t i = 0; i < actions.size(); ++i) {
    const auto& action = *actions[i];
    if (results[i]) {
      warn_of_foreign_node(action);
      outcomes.emplace_back(Outcome::done);
    } else {
      const auto* verb = std::holds_alternative<Update>(action) ? "update"
                         : registers(action)                    ? "register"
                                                                : "deregister";
      outcomes.emplace_back(fail(failure_to(verb, service_of(action), results[i].error())));
    }
  }
  return outcomes;
}

std::vector<Result<>> CatalogTarget::report(std::span<const CheckResult> results) {
  return commit(results.size(), [&](std::size_t i) { return operations_for(results[i], known_); });
}

Result<> CatalogTarget::set_maintenance(const Service& service, const std::optional<std::string>& reason) {
  return commit(1, [&](std::size_t) { return operations_for_maintenance(service, reason, known_); })
      .front()
      .map_error([&](const Error& error) { return failure_to("set maintenance mode on", service, error); });
}

std::vector<NodeName> CatalogTarget::empty_nodes_of(const Owner& owner) const {
  std::vector<NodeName> names;
  for (const auto& entry : known_.empty_nodes()) {
    if (marks::owner_of(entry.node) == owner) names.push_back(entry.node.name);
  }
  return names;
}

Result<std::vector<NodeName>> CatalogTarget::delete_empty_nodes_of(const Owner& owner) {
  const auto sees_all = api_.may_read_all_services();
  if (!sees_all) return fail(sees_all.error());
  const auto listed = list({});
  if (!listed) return fail(listed.error());
  auto names = empty_nodes_of(owner);
  if (!names.empty() && (!*sees_all || listed->hidden_by_acls)) {
    return fail(
        Error::Kind::denied,
        fmt::format(
            "the node {} looks empty, but it is kept, because ACLs may hide someone else's service on it; to "
            R"(delete nodes, the token needs service_prefix "" {{ policy = "read" }} and node_prefix "" {{ policy = "read" }})",
            in_quotes(names.front().str())));
  }
  const auto results = commit(names.size(), [&](std::size_t i) {
    return Stage{{{consul::Operation::Verb::remove, *known_.node(names[i])}}};
  });
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!results[i]) {
      return fail(results[i].error().kind,
                  fmt::format("cannot delete the node {}: {}", in_quotes(names[i].str()),
                              results[i].error().message));
    }
  }
  return names;
}

/// All the actions on one node go through one connection, because they may depend on each other.
std::vector<Share> CatalogTarget::share_out(std::span<const Action* const> actions) {
  std::vector<Share> shares{{&api_}};
  if (second_api_ && actions.size() > consul::CatalogApi::most_operations) shares.push_back({&*second_api_});
  std::map<NodeName, Share*> share_of_node;
  for (std::size_t i = 0; i < actions.size(); ++i) {
    auto& smallest =
        *std::ranges::min_element(shares, {}, [](const Share& share) { return share.changes.size(); });
    const auto chosen =
        share_of_node.try_emplace(external::node_of(service_of(*actions[i]).id), &smallest).first;
    chosen->second->changes.push_back(i);
  }
  return shares;
}

std::vector<Result<>> CatalogTarget::commit(std::span<const Share> shares, const Change& change) {
  std::unique_lock lock{fence_mutex_};
  const auto fence = fence_;
  lock.unlock();
  return catalog::commit(shares, change, fence, known_);
}

std::vector<Result<>> CatalogTarget::commit(std::size_t count, const Change& change) {
  Share all{&api_, std::vector<std::size_t>(count)};
  std::iota(all.changes.begin(), all.changes.end(), 0);
  return commit({&all, 1}, change);
}

void CatalogTarget::warn_of_foreign_node(const Action& action) {
  if (!registers(action) || !settings_.warn) return;
  const auto& wanted = *service_of(action).node;
  const auto* entry = known_.node(wanted.name);
  if (entry == nullptr || settings_.ownership.owns(entry->node)) return;
  const auto& node = entry->node;
  const auto is_missing = [&](const auto& pair) {
    return !marks::is_mark(pair.first) && std::ranges::count(node.meta, pair) == 0;
  };
  if ((node.address == wanted.address && std::ranges::none_of(wanted.meta, is_missing)) ||
      !warned_of_.insert(node.name).second)
    return;
  settings_.warn(
      fmt::format("the node {} is someone else's, so it keeps its address {} "
                  "and its meta, which differ from the declared ones; clients get the declared address",
                  in_quotes(node.name.str()), in_quotes(node.address)));
}

}  // namespace consul_sync::catalog
