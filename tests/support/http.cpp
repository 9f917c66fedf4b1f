#include "support/http.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "support/ports.h"

namespace consul_sync::testing {
namespace {

http::Server::Handler always(http::Reply reply) {
  return [canned = std::move(reply)](const http::Request&) { return canned; };
}

}  // namespace

StubServer::StubServer(http::Reply reply, int port) : StubServer(always(std::move(reply)), port) {}

StubServer::StubServer(http::Server::Handler handler, int port) : handler_(std::move(handler)) {
  auto server = http::Server::listen(loopback(port), [this](const auto& request) { return answer(request); });
  if (!server) throw std::runtime_error{server.error().message};
  server_ = std::move(*server);
}

void StubServer::reply_with(http::Reply reply) { handle_with(always(std::move(reply))); }

void StubServer::handle_with(http::Server::Handler handler) {
  const std::scoped_lock lock{mutex_};
  handler_ = std::move(handler);
}

http::Reply StubServer::answer(const http::Request& request) {
  std::unique_lock lock{mutex_};
  requests_.push_back(request);
  const auto handler = handler_;
  lock.unlock();
  return handler(request);
}

std::vector<http::Request> StubServer::requests() const {
  const std::scoped_lock lock{mutex_};
  return requests_;
}

std::size_t StubServer::reads() const {
  return std::ranges::count_if(requests(), [](const http::Request& request) {
    return request.method == "GET" && request.target.find("wait=") == std::string::npos;
  });
}

std::size_t StubServer::writes() const {
  return std::ranges::count_if(requests(),
                               [](const http::Request& request) { return request.method != "GET"; });
}

void StubServer::forget_requests() {
  const std::scoped_lock lock{mutex_};
  requests_.clear();
}

RecordingProxy::RecordingProxy(const std::string& upstream)
    : RecordingProxy(http::Server::Handler{
          [upstream](const http::Request& request) { return http::pass_on(upstream, request); }}) {}

}  // namespace consul_sync::testing
