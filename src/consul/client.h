#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "consul/credentials.h"
#include "consul/endpoint.h"
#include "consul/transport.h"
#include "http/http_client.h"

namespace consul_sync::consul {

/// A connection with its credentials. It adds the token and the namespace to each request, and keeps secrets
/// out of error replies.
class Client final : public Transport {
 public:
  /// `last_good` is used if the credential files cannot be read at the first request.
  explicit Client(AgentConfig config, std::optional<Credentials> last_good = {})
      : config_(std::move(config)), credentials_(std::move(last_good)) {}

  [[nodiscard]] const AgentConfig& config() const { return config_; }

  /// The credentials in use, if any have been loaded. Any thread may call this.
  [[nodiscard]] std::optional<Credentials> credentials() const;

  /// Reads the credential files, and reconnects if a certificate has changed. After a failure the last good
  /// credentials stay in use. Returns true if the token has changed.
  Result<bool> reload() override;

  /// The request's timeout, which is a blocking query's wait, is added to the configuration's timeout.
  Result<HttpReply> send(HttpRequest request) override;

  /// The agent's address, for messages.
  [[nodiscard]] std::string address() const { return http_.endpoint().str(); }

  void cancel() override { http_.cancel(); }

 private:
  /// Makes the connection use these credentials. It opens no socket.
  Result<> use(http::Endpoint endpoint, Credentials credentials);
  Result<HttpReply> exchange(HttpRequest request);

  AgentConfig config_;
  // This guards `credentials_`. The sending thread is their only writer, so it reads them without the lock.
  mutable std::mutex credentials_mutex_;
  std::optional<Credentials> credentials_;
  http::Client http_;
  bool has_loaded_{};  // Whether `http_` has its endpoint and certificates.
};

}  // namespace consul_sync::consul
