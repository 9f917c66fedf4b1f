#include "support/http.h"

#include <algorithm>
#include <future>
#include <stdexcept>
#include <utility>

#include <httplib.h>

#include "base/text.h"
#include "consul/httplib_releases.h"
#include "consul/sigpipe.h"
#include "support/ports.h"

namespace consul_sync::testing {
namespace {

http::Server::Handler always(http::Reply reply) {
  return [canned = std::move(reply)](const http::Request&) { return canned; };
}

// These describe one hop, or are added by httplib's server.
http::Headers end_to_end(http::Headers headers) {
  for (const auto* name : {"host", "connection", "keep-alive", "content-length", "transfer-encoding",
                           "accept-encoding", "remote_addr", "remote_port", "local_addr", "local_port"}) {
    headers.erase(name);
  }
  return headers;
}

}  // namespace

http::Reply send_request(const std::string& address, const http::Request& request) {
  httplib::Client client{"http://" + address};
  httplib_releases::send_targets_as_given(client);
  client.set_tcp_nodelay(true);
  client.set_decompress(false);
  client.set_read_timeout(std::chrono::minutes{11});

  httplib::Request raw;
  raw.method = request.method;
  raw.path = request.target;
  raw.body = request.body;
  raw.headers.insert(request.headers.begin(), request.headers.end());
  // Current releases would ask for gzip by themselves.
  if (!raw.has_header("Accept-Encoding")) raw.set_header("Accept-Encoding", "identity");
  auto pending = std::async(std::launch::async, [&] {
    const consul::SigpipeBlocker guard;
    return client.send(raw);
  });
  // A stop that comes before the request has begun is lost, so it is repeated.
  while (pending.wait_for(std::chrono::milliseconds{20}) != std::future_status::ready) {
    if (request.stopping.stop_requested()) client.stop();
  }

  const auto result = pending.get();
  if (!result) return {.status = 0, .delivery = http::Reply::Delivery::dropped};
  http::Reply reply{result->status, result->body};
  for (const auto& [name, value] : result->headers) reply.headers.emplace(lowercase(name), value);
  return reply;
}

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
    : RecordingProxy(http::Server::Handler{[upstream](http::Request request) {
        request.headers = end_to_end(std::move(request.headers));
        auto reply = send_request(upstream, request);
        reply.headers = end_to_end(std::move(reply.headers));
        return reply;
      }}) {}

}  // namespace consul_sync::testing
