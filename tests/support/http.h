#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "http/client.h"
#include "http/server.h"

namespace consul_sync::testing {

namespace http = mocks::http;

using http::send_request;

/// A server on loopback that records its requests. It serves canned replies, or is a health check's target.
class StubServer {
 public:
  explicit StubServer(http::Reply reply = {}, int port = 0);
  explicit StubServer(http::Server::Handler handler, int port = 0);

  void reply_with(http::Reply reply);
  /// The handler runs on the connection's thread. To hang, it calls `http::pause` with the request's token.
  void handle_with(http::Server::Handler handler);

  [[nodiscard]] int port() const { return server_->port(); }
  /// `127.0.0.1:PORT`
  [[nodiscard]] std::string address() const { return server_->address(); }
  [[nodiscard]] std::string url(const std::string& path = "/") const { return "http://" + address() + path; }
  [[nodiscard]] int connections() const { return server_->connections(); }

  /// In order of arrival, answered or not.
  [[nodiscard]] std::vector<http::Request> requests() const;
  /// GET requests, not counting blocking queries.
  [[nodiscard]] std::size_t reads() const;
  [[nodiscard]] std::size_t writes() const;
  void forget_requests();

 private:
  http::Reply answer(const http::Request& request);

  mutable std::mutex mutex_;
  http::Server::Handler handler_;
  std::vector<http::Request> requests_;
  std::unique_ptr<http::Server> server_;
};

/// Forwards requests to an agent, and records them. To alter or delay them, give `handle_with` a function
/// that calls `forward`.
class RecordingProxy : public StubServer {
 public:
  explicit RecordingProxy(const std::string& upstream);

  /// Safe to copy into a handler.
  const http::Server::Handler forward;

 private:
  explicit RecordingProxy(const http::Server::Handler& forwarder)
      : StubServer(forwarder), forward(forwarder) {}
};

}  // namespace consul_sync::testing
