#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "consul_sync/agent.h"

namespace consul_sync {

/// How to reach an agent. The fields mirror the `consul` command's `CONSUL_*` variables.
struct AgentConfig {
  /// `host:port`, `http://host:port/prefix`, `https://host:port/prefix` or `unix:///path`.
  std::string address{"127.0.0.1:8500"};
  Secret token{};
  std::string token_file{};  ///< Is used in place of `token`. An empty file is an error.
  Secret basic_auth{};       ///< `user` or `user:password`

  bool use_tls{};  ///< Use https, whatever the address says.
  bool verify_tls{true};
  std::string ca_file{};
  std::string ca_path{};
  std::string client_cert{};
  std::string client_key{};
  std::string tls_server_name{};

  std::string consul_namespace{};
  std::string partition{};

  Duration timeout{std::chrono::seconds{10}};  ///< For a whole request, from connecting to the last byte.
  std::size_t max_reply_bytes{std::size_t{64} << 20};
  bool compress{true};  ///< Ask for gzip. Replies are much smaller, but cost the agent more CPU time.

  using Environment = std::function<std::optional<std::string>(const std::string& name)>;
  static Result<AgentConfig> from_env();
  static Result<AgentConfig> from_env(const Environment& environment);

  /// Parses the address and reads the files, to find a mistake before the first request does.
  [[nodiscard]] Result<> validate() const;
};

/// Returns a connection that uses HTTP. Nothing is sent until the first call, and a bad configuration fails
/// every call.
[[nodiscard]] std::unique_ptr<Agent> connect(AgentConfig config);

}  // namespace consul_sync
