#include "conform/test_agent.h"

#include <chrono>
#include <exception>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include "conform/application.h"
#include "consul_sync/connect.h"
#include "front/routes.h"

namespace consul_sync::mocks::conform {
namespace {

template <class T>
T or_throw(Result<T> result) {
  if (!result) throw std::runtime_error{"the agent failed: " + result.error().message};
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

std::unique_ptr<Agent> connect_upstream(const Settings& settings, const std::string& upstream) {
  return connect({.address = upstream, .token = settings.upstream_token});
}

Check passing_check(const CheckId& id) {
  Check check{.name = id.str(), .probe = TtlProbe{std::chrono::hours{24}}};
  check.id = id;
  check.initial_status = Health::passing;
  return check;
}

}  // namespace

TestAgent::TestAgent(const Settings& settings, const std::string& upstream, std::function<void()> after_write)
    : fake_({.profile = settings.profile,
             .script_checks = true,
             .probe_result = Health::passing,
             .pace = ManualClock::Pace::real,
             .upstream = upstream}),
      after_write_(std::move(after_write)),
      direct_(upstream.empty() ? fake_.backdoor() : connect_upstream(settings, upstream)),
      // An earlier scenario may have left an ID that Consul cannot deregister.
      foreign_services_(remove_everything()),
      server_(listen_on_loopback([this](const http::Request& request) { return serve(request); })) {
  // Otherwise a registrar that writes more often than a check's interval would never see the check pass.
  Core::of(fake_)->with_node(
      [](Node& node) { node.local.first_probe_within = std::chrono::milliseconds{20}; });
}

TestAgent::~TestAgent() {
  server_.reset();
  try {
    remove_everything();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next scenario reports the agent.
  }
}

http::Reply TestAgent::serve(const http::Request& request) {
  auto reply = serve_consul(*Core::of(fake_), request);
  {
    const std::scoped_lock lock{mutex_};
    if (!not_modelled_ && is_not_modelled(reply)) not_modelled_ = reply.body;
    if (!unanswered_ && reply.delivery == http::Reply::Delivery::dropped &&
        request.path == "/v1/agent/service/register")
      unanswered_ = request;
  }
  if (request.method != "GET") after_write_();
  return reply;
}

View TestAgent::view() {
  const std::scoped_lock lock{mutex_};
  // A service that comes or goes between the two lists would seem to have no checks, and so to be passing.
  // If the checks are the same before and after the services are read, the lists belong together.
  const auto check_ids = [](const std::vector<CheckState>& listed) {
    std::set<CheckId> ids;
    for (const auto& check : listed) ids.insert(check.id);
    return ids;
  };
  auto checks = or_throw(direct_->checks({}));
  std::vector<Service> services;
  for (bool agree = false; !agree;) {
    services = or_throw(direct_->services({}));
    const auto before = std::exchange(checks, or_throw(direct_->checks({})));
    agree = check_ids(before) == check_ids(checks);
  }

  View view;
  for (auto& service : services) {
    Instance instance{std::move(service)};
    for (const auto& check : checks) {
      if (check.service != instance.service.id) continue;
      const bool is_foreign =
          foreign_checks_.contains(check.id) || check.id.str().starts_with("_service_maintenance:");
      (is_foreign ? instance.foreign_checks : instance.checks).push_back(check);
    }
    (foreign_services_.contains(instance.service.id) ? view.neighbours : view.instances)
        .push_back(std::move(instance));
  }
  return view;
}

std::set<ServiceId> TestAgent::remove_everything() {
  const std::scoped_lock lock{mutex_};
  std::set<ServiceId> stuck;
  for (const auto& service : or_throw(direct_->services({}))) {
    if (!direct_->deregister_service(service.id, {})) stuck.insert(service.id);
  }
  for (const auto& check : or_throw(direct_->checks({}))) {
    if (check.service.empty()) std::ignore = direct_->deregister_check(check.id, {});
  }
  return stuck;
}

void TestAgent::wipe() {
  fake_.stop();
  if (!Core::of(fake_)->options().upstream.empty()) remove_everything();
  fake_.restart(FakeAgent::Data::wiped);
}

void TestAgent::remove(const ServiceId& id) {
  const std::scoped_lock lock{mutex_};
  or_throw(direct_->deregister_service(id, {}));
}

void TestAgent::remove(const CheckId& id) {
  const std::scoped_lock lock{mutex_};
  or_throw(direct_->deregister_check(id, {}));
}

void TestAgent::start_maintenance(const ServiceId& id) {
  const std::scoped_lock lock{mutex_};
  or_throw(direct_->set_maintenance(id, "an operator is at work", {}));
}

void TestAgent::add_neighbour(const ServiceId& id, const std::string& name) {
  Service service{.name = name, .port = 1};
  service.id = id;
  service.checks = {passing_check("neighbour:" + id.str())};
  const std::scoped_lock lock{mutex_};
  foreign_services_.insert(id);
  foreign_checks_.insert(service.checks.front().id);
  or_throw(direct_->register_service(service));
}

void TestAgent::add_check(const ServiceId& service, const CheckId& id) {
  const std::scoped_lock lock{mutex_};
  foreign_checks_.insert(id);
  or_throw(direct_->register_check(service, passing_check(id), {}));
}

void TestAgent::deliver_unanswered_registration() {
  std::unique_lock lock{mutex_};
  const auto request = unanswered_.value();
  lock.unlock();
  if (const auto reply = serve(request); reply.status != 200) {
    throw std::runtime_error{
        fmt::format("the agent answered the delayed registration with {}", reply.status)};
  }
}

std::optional<std::string> TestAgent::not_modelled() {
  const std::scoped_lock lock{mutex_};
  return not_modelled_;
}

Result<> check_upstream(const Settings& settings, const std::string& upstream) {
  const auto agent = connect_upstream(settings, upstream);
  const auto services = agent->services({});
  if (!services) return fail(services.error());
  const auto checks = agent->checks({});
  if (!checks) return fail(checks.error());
  if (services->empty() && checks->empty()) return {};
  return fail(Error::Kind::invalid,
              fmt::format("the agent at {} has services or checks, and the scenarios would remove them; "
                          "start an empty one with `consul agent -dev`",
                          upstream));
}

}  // namespace consul_sync::mocks::conform
