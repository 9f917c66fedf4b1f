#pragma once

#include <optional>
#include <string>

#include <doctest/doctest.h>

#include "consul_sync/mocks/fake_server.h"
#include "support/real_consul.h"

/// A function of a `Subject& agent`, run as two tests: on the fake's 1.7 profile, and on real Consul.
#define CONTRACT(function, name, ...)                  \
  void function(Subject& agent);                       \
  TEST_CASE("fake: " name) {                           \
    Subject agent{Subject::Kind::fake, {__VA_ARGS__}}; \
    function(agent);                                   \
  }                                                    \
  REAL_CONSUL_TEST("real: " name) {                    \
    Subject agent{Subject::Kind::real, {__VA_ARGS__}}; \
    function(agent);                                   \
  }                                                    \
  void function(Subject& agent)

namespace consul_sync::testing {

using Access = mocks::Policy::Access;

/// As `ConsulOptions::hcl`, this turns central service configuration on in both agents.
inline constexpr auto central_service_config = "enable_central_service_config = true";

/// The fake or the real agent, behind one interface. Its clock is the real one.
class Subject {
 public:
  enum class Kind { fake, real };

  Subject(Kind kind, const ConsulOptions& options);

  [[nodiscard]] std::string address() const { return real_ ? real_->address() : server_->address(); }

  /// A target that does not begin with a slash is under `/v1/agent/`. The token defaults to the management
  /// one.
  http::Reply send(const std::string& method, const std::string& target, const std::string& body = "",
                   const std::optional<Secret>& token = {}) const;
  int put(const std::string& target, const std::string& body = "",
          const std::optional<Secret>& token = {}) const {
    return send("PUT", target, body, token).status;
  }
  int add(const std::string& service, const std::optional<Secret>& token = {}) const {
    return put("service/register", service, token);
  }
  /// The part of a reply that a JSON pointer names, as compact JSON; or `absent`.
  [[nodiscard]] std::string at(const std::string& target, const std::string& pointer,
                               const std::optional<Secret>& token = {}) const;
  /// The keys of an object in a reply, joined by spaces.
  [[nodiscard]] std::string keys(const std::string& target, const std::string& pointer = "",
                                 const std::optional<Secret>& token = {}) const;

  Secret make_token(const mocks::Policy& policy);
  void delete_token(const Secret& token);
  /// Writes a `proxy-defaults` entry whose mesh gateway mode is `local`.
  void write_proxy_defaults();
  void restart(mocks::FakeAgent::Data data);
  /// The real agent finds this out for itself.
  void note_probe_result(const std::string& target, Health health);

 private:
  std::optional<RealConsul> real_;
  std::optional<mocks::FakeAgent> fake_;
  std::optional<mocks::FakeServer> server_;
  Secret management_token_;
  int tokens_made_{};
};

}  // namespace consul_sync::testing
