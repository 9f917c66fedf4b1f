#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "conform/settings.h"
#include "conform/view.h"
#include "http/server.h"

namespace consul_sync::mocks::conform {

/// One scenario's agent: a fake, or a real agent behind the fake's faults and log. What is done through this
/// class meets no fault. Any thread may call it. Its methods throw if a real agent fails.
class TestAgent {
 public:
  /// `upstream` is empty for a fake. `after_write` is called before the registrar gets each write's reply.
  TestAgent(const Settings& settings, const std::string& upstream, std::function<void()> after_write);
  TestAgent(const TestAgent&) = delete;
  TestAgent& operator=(const TestAgent&) = delete;
  /// Leaves a real agent empty for the next scenario.
  ~TestAgent();

  /// Where the registrar finds the agent.
  [[nodiscard]] std::string address() const { return server_->address(); }
  /// It has the faults, the log and the probes' results.
  FakeAgent& fake() { return fake_; }

  View view();

  void wipe();
  void remove(const ServiceId& id);
  void remove(const CheckId& id);
  void start_maintenance(const ServiceId& id);
  // What these two add is foreign, and passing.
  void add_neighbour(const ServiceId& id, const std::string& name);
  void add_check(const ServiceId& service, const CheckId& id);

  /// Sends the first registration that got no reply once more.
  void deliver_unanswered_registration();
  /// What the fake said of the first request that it does not model.
  std::optional<std::string> not_modelled();

 private:
  http::Reply serve(const http::Request& request);
  /// Returns the IDs that the agent cannot remove.
  std::set<ServiceId> remove_everything();

  FakeAgent fake_;
  std::function<void()> after_write_;
  std::mutex mutex_;  // Guards the members below, up to the server.
  std::unique_ptr<Agent> direct_;
  std::set<ServiceId> foreign_services_;
  std::set<CheckId> foreign_checks_;
  std::optional<http::Request> unanswered_;
  std::optional<std::string> not_modelled_;
  std::unique_ptr<http::Server> server_;
};

/// Refuses a real agent that does not answer, or that holds anything: the scenarios would remove it.
Result<> check_upstream(const Settings& settings, const std::string& upstream);

}  // namespace consul_sync::mocks::conform
