#include <algorithm>
#include <utility>

#include "agent/core.h"
#include "agent/router.h"
#include "consul/replies.h"
#include "consul/status.h"
#include "http/server.h"

namespace consul_sync::mocks {
namespace {

constexpr Duration in_process_timeout = std::chrono::seconds{10};

/// Calls the fake directly, and returns what the HTTP client would return for the same exchange.
class InProcessAgent final : public Agent {
 public:
  InProcessAgent(std::shared_ptr<Core> core, Secret token, bool through_backdoor)
      : core_(std::move(core)), token_(std::move(token)), through_backdoor_(through_backdoor) {}

  Result<std::vector<Service>> services(const Secret& token) override {
    services_were_filtered_ = false;
    return read<std::vector<Service>>(
        {.operation = Operation::list_services, .token = token}, [&](const Api& api) {
          auto listed = copies_of(api.services());
          services_were_filtered_ = api.reports_filtering(listed.size(), api.node().local.services().size());
          return listed;
        });
  }

  Result<std::vector<CheckState>> checks(const Secret& token) override {
    return read<std::vector<CheckState>>({.operation = Operation::list_checks, .token = token},
                                         [](const Api& api) {
                                           const auto held = api.checks();
                                           std::vector<CheckState> states;
                                           states.reserve(held.size());
                                           for (const auto* check : held) states.push_back(check->state);
                                           return states;
                                         });
  }

  Result<> register_service(const Service& service) override {
    return send({Operation::register_service, service.id.empty() ? service.name : service.id.str(),
                 service.name, service.token},
                [&](Api& api) { return api.register_service(service, false); });
  }

  Result<> register_check(const ServiceId& service, const Check& check, const Secret& token) override {
    return send({Operation::register_check, check.id.str(), service.str(), token},
                [&](Api& api) { return api.register_check(service, check); });
  }

  Result<> deregister_service(const ServiceId& id, const Secret& token) override {
    return send(addressed(Operation::deregister_service, id.str(), token),
                [&](Api& api) { return api.deregister_service(id); });
  }

  Result<> deregister_check(const CheckId& id, const Secret& token) override {
    return send(addressed(Operation::deregister_check, id.str(), token),
                [&](Api& api) { return api.deregister_check(id); });
  }

  Result<> update_ttl(const CheckId& id, Health health, const std::string& output,
                      const Secret& token) override {
    return send(addressed(Operation::update_check, id.str(), token),
                [&](Api& api) { return api.update_check(id, health, output); });
  }

  Result<> set_maintenance(const ServiceId& id, const std::optional<std::string>& reason,
                           const Secret& token) override {
    auto call = addressed(Operation::set_maintenance, id.str(), token);
    if (id.empty()) call.routed = refuse(400, "Missing service ID");
    return send(std::move(call), [&](Api& api) { return api.set_maintenance(id, reason); });
  }

  Result<NodeName> node_name() override {
    return read<NodeName>({Operation::read_self}, [](const Api& api) { return api.self(); });
  }

  Result<CatalogNode> catalog(const NodeName& node) override {
    std::optional<CatalogNode> shown;
    const auto result = send({Operation::read_catalog}, [&](const Api& api) {
      return api.catalog(node).map([&](const CatalogView& view) {
        if (!view.shows_node) return;
        shown = CatalogNode{copies_of(view.services)};
        for (const auto& check : view.checks) shown->checks.push_back(check.state);
      });
    });
    if (!result) return fail(result.error());
    if (!shown) return hidden();
    return std::move(*shown);
  }

  Result<std::uint64_t> watch(const Watch& query) override {
    const auto is_ready = [&](const Api& api) {
      return !api.node().has_servers() || api.node().catalog.index_of(query.topic) > query.index;
    };
    bool shown = false;
    auto index = read<std::uint64_t>(
        {.operation = Operation::watch, .is_ready = is_ready, .wait = query.wait}, [&](const Api& api) {
          return api.catalog(query.node).map([&](const CatalogView& view) {
            shown = view.shows_node;
            return api.node().catalog.index_of(query.topic);
          });
        });
    if (index && !shown && query.topic == Watch::Topic::services) return hidden();
    return index;
  }

  Result<bool> reload_credentials() override { return false; }

  [[nodiscard]] std::unique_ptr<Agent> another_connection() const override {
    return connect_in_process(core_, token_, through_backdoor_);
  }

  void cancel() override { cancelled_.request_stop(); }

  [[nodiscard]] bool has_token() const override { return !token_.empty(); }
  [[nodiscard]] bool services_were_filtered() const override { return services_were_filtered_; }

 private:
  static std::vector<Service> copies_of(const std::vector<const Service*>& held) {
    std::vector<Service> copies;
    copies.reserve(held.size());
    for (const auto* service : held) consul::make_registrable(copies.emplace_back(*service));
    return copies;
  }

  static tl::unexpected<Error> hidden() {
    return fail(Error::Kind::not_found, "the catalog does not show this node");
  }

  [[nodiscard]] Call addressed(Operation operation, const std::string& id, const Secret& token) const {
    return {.operation = operation,
            .id = id,
            .token = token,
            .routed = pass_router(core_->options().profile, id)};
  }

  template <class T, class Read>
  Result<T> read(Call call, const Read& read_from) {
    T value{};
    const auto result = send(std::move(call), [&](const Api& api) {
      return Answer<T>{read_from(api)}.map([&](T&& answered) { value = std::move(answered); });
    });
    if (!result) return fail(result.error());
    return value;
  }

  Result<> send(Call call, const Core::Work& work) {
    if (call.token.empty()) call.token = token_;
    call.through_backdoor = through_backdoor_;
    call.stopping = cancelled_.get_token();
    auto outcome = cancelled_.stop_requested() ? Exchange{} : core_->perform(call, work);
    if (outcome.delivery == Exchange::Delivery::dripped) outcome.delay = Duration::max();
    wait(std::min(outcome.delay, in_process_timeout));
    if (cancelled_.stop_requested()) return fail(Error::Kind::cancelled, "the request was cancelled");
    return meaning_of(outcome, call.operation);
  }

  void wait(Duration delay) {
    if (delay == Duration::zero()) return;
    if (core_->on_delay) return core_->on_delay(delay);
    if (core_->options().pace == ManualClock::Pace::still) return core_->clock().advance(delay);
    http::pause(delay, cancelled_.get_token());
  }

  static Result<> meaning_of(const Exchange& outcome, Operation operation) {
    using enum Exchange::Delivery;
    if (outcome.delivery == refused_connection)
      return fail(Error::Kind::unreachable, "the fake agent is stopped");
    if (outcome.delivery == dropped) return fail(Error::Kind::no_answer, "the agent closed the connection");
    if (outcome.delay >= in_process_timeout)
      return fail(Error::Kind::no_answer, "the agent did not answer in time");
    if (outcome.delivery == garbled && !is_write(operation)) {
      return fail(Error::Kind::garbled, "the reply is not the JSON that a Consul agent sends");
    }
    if (outcome.answer) return {};
    const auto& [status, body] = outcome.answer.error();
    const bool removes =
        operation == Operation::deregister_service || operation == Operation::deregister_check;
    return removes ? consul::interpret_removal(status, body) : consul::interpret(status, body);
  }

  std::shared_ptr<Core> core_;
  Secret token_;
  bool through_backdoor_;
  bool services_were_filtered_{};
  std::stop_source cancelled_;
};

}  // namespace

std::unique_ptr<Agent> connect_in_process(std::shared_ptr<Core> core, Secret token, bool through_backdoor) {
  return std::make_unique<InProcessAgent>(std::move(core), std::move(token), through_backdoor);
}

}  // namespace consul_sync::mocks
