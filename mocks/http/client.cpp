#include "http/client.h"

#include <chrono>
#include <future>
#include <utility>

#include <httplib.h>

#include "base/text.h"
#include "http/httplib_releases.h"
#include "http/sigpipe.h"

namespace consul_sync::mocks::http {
namespace {

// These describe one hop, or are added by httplib's server.
Headers end_to_end(Headers headers) {
  for (const auto* name : {"host", "connection", "keep-alive", "content-length", "transfer-encoding",
                           "accept-encoding", "remote_addr", "remote_port", "local_addr", "local_port"}) {
    headers.erase(name);
  }
  return headers;
}

}  // namespace

Reply send_request(const std::string& address, const Request& request) {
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
    const consul_sync::http::SigpipeBlocker guard;
    return client.send(raw);
  });
  // A stop that comes before the request has begun is lost, so it is repeated.
  while (pending.wait_for(std::chrono::milliseconds{20}) != std::future_status::ready) {
    if (request.stopping.stop_requested()) client.stop();
  }

  const auto result = pending.get();
  if (!result) return {.status = 0, .delivery = Reply::Delivery::dropped};
  Reply reply{result->status, result->body};
  for (const auto& [name, value] : result->headers) reply.headers.emplace(lowercase(name), value);
  return reply;
}

Reply pass_on(const std::string& address, Request request) {
  request.headers = end_to_end(std::move(request.headers));
  auto reply = send_request(address, request);
  reply.headers = end_to_end(std::move(reply.headers));
  return reply;
}

}  // namespace consul_sync::mocks::http
