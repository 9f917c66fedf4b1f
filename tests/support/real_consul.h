#pragma once

#include <map>
#include <optional>
#include <string>

#include <doctest/doctest.h>

#include "consul_sync/connect.h"
#include "support/http.h"
#include "support/process.h"
#include "support/temp_dir.h"

/// A test case that doctest counts as skipped when there is no `consul` on PATH.
#define REAL_CONSUL_TEST(name) TEST_CASE((name) * doctest::skip(!consul_sync::testing::is_on_path("consul")))

namespace consul_sync::testing {

struct ConsulOptions {
  bool acls{};         ///< Default-deny.
  bool tls{};          ///< Also serves HTTPS, and there demands a client certificate.
  bool unix_socket{};  ///< Also serves on a unix socket.
  bool data_dir{};     ///< Keeps its state on disk. It takes a second or two longer to start.
  bool no_servers{};   ///< A client agent that has joined nothing, so there is no catalog.
  std::string hcl{};   ///< Further configuration.
};

/// A private one-node Consul on loopback, from the `consul` on PATH. It is ready when the constructor
/// returns.
class RealConsul {
 public:
  enum class Data { kept, wiped };

  static constexpr auto node = "test-node";

  explicit RealConsul(ConsulOptions options = {});

  /// `127.0.0.1:PORT`. Plain HTTP is always served.
  [[nodiscard]] std::string address() const;
  /// For HTTPS or the unix socket where the options ask for one, and with the management token.
  [[nodiscard]] AgentConfig config() const;
  /// Empty without ACLs.
  [[nodiscard]] const Secret& management_token() const { return management_token_; }

  // These send the target without escaping it, with the management token unless another is given.
  [[nodiscard]] http::Reply get(const std::string& target, const std::optional<Secret>& token = {}) const;
  http::Reply put(const std::string& target, const std::string& body = "",
                  const std::optional<Secret>& token = {}) const;

  /// `rules` is a policy in HCL: `service "web" { policy = "write" }`.
  Secret make_token(const std::string& rules);
  void delete_token(const Secret& token);

  /// Stops the agent with SIGKILL.
  void kill();
  /// Kills the agent if it is running, and starts it on the same ports. `Data::kept` needs `data_dir`.
  void restart(Data data);

  [[nodiscard]] const Process& process() const { return *process_; }
  /// Holds `config/`, which the agent reads at its start and on `/v1/agent/reload`.
  [[nodiscard]] const TempDir& dir() const { return dir_; }

 private:
  [[nodiscard]] std::string configuration() const;
  [[nodiscard]] bool is_ready() const;
  void make_certificates() const;
  void start();
  http::Reply request(const char* method, const std::string& target, const std::string& body,
                      const std::optional<Secret>& token) const;

  ConsulOptions options_;
  TempDir dir_;
  int http_port_;
  int https_port_;
  Secret management_token_;
  int tokens_made_{};
  std::map<std::string, std::string> accessors_;
  std::optional<Process> process_;
};

}  // namespace consul_sync::testing
