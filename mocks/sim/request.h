#pragma once

#include <any>
#include <cstddef>
#include <exception>
#include <functional>
#include <limits>
#include <vector>

#include "sim/invariant_checker.h"

namespace consul_sync::mocks {

/// What decides when a process's calls are made.
struct Pacing {
  /// Whether a late reply stops everything, as it does for a program with one thread. Otherwise only the
  /// request waits.
  bool blocks{};
  bool crashed{};
  TimePoint paused_until{};
  /// The next `lagging_calls` calls each take `lag` to reach the agent.
  Duration lag{};
  int lagging_calls{};
};

/// A piece of the product's code that calls the agent, and that can be suspended between any two calls.
///
/// It needs no thread, because that code depends on nothing but the replies. To suspend it, every further
/// call fails at once and the outcome is thrown away. To resume it, the code is run again from the start and
/// given the recorded replies, up to the first call that has not been made.
class Request final : private Agent {
 public:
  static constexpr int all_calls = std::numeric_limits<int>::max();

  /// Hands the outcome of the calls to the product.
  using Completion = std::function<void(TimePoint now)>;
  using Code = std::function<Completion(Agent& agent)>;

  Request(Code code, RequestRecord::Learns learns, Environment& environment, InvariantChecker& checker,
          Pacing& pacing);

  /// When the request can next be moved on.
  [[nodiscard]] TimePoint due() const;
  [[nodiscard]] bool is_performed() const { return completion_ != nullptr; }
  /// Makes up to this many calls, and stops early at one that it must wait for.
  void perform(int calls = all_calls);
  /// Hands the outcome to the product.
  void complete();

 private:
  template <class Send>
  auto call(const Send& send) -> decltype(send());
  [[nodiscard]] bool must_wait();
  void await_reply();

  Result<std::vector<Service>> services(const Secret& token) override;
  Result<std::vector<CheckState>> checks(const Secret& token) override;
  Result<> register_service(const Service& service) override;
  Result<> register_check(const ServiceId& service, const Check& check, const Secret& token) override;
  Result<> deregister_service(const ServiceId& id, const Secret& token) override;
  Result<> deregister_check(const CheckId& id, const Secret& token) override;
  Result<> update_ttl(const CheckId& id, Health health, const std::string& output,
                      const Secret& token) override;
  Result<> set_maintenance(const ServiceId& id, const std::optional<std::string>& reason,
                           const Secret& token) override;
  Result<NodeName> node_name() override;
  Result<CatalogNode> catalog(const NodeName& node) override;
  Result<std::uint64_t> watch(const Watch& query) override;
  Result<bool> reload_credentials() override { return false; }
  [[nodiscard]] std::unique_ptr<Agent> another_connection() const override {
    return checker_.another_connection();
  }
  void cancel() override { suspended_ = true; }
  [[nodiscard]] bool has_token() const override { return checker_.has_token(); }

  Code code_;
  Completion completion_;
  Environment& environment_;
  InvariantChecker& checker_;
  Pacing& pacing_;
  RequestRecord record_;

  std::vector<std::any> replies_;
  std::size_t replayed_{};
  int calls_left_{};
  bool suspended_{};
  bool has_lagged_{};  // Whether the next call has already spent its lag.
  TimePoint waits_until_{};
  std::exception_ptr violation_;  // Kept from the product's code, which would turn it into an error value.
};

}  // namespace consul_sync::mocks
