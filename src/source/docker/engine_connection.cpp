#include "source/docker/engine_connection.h"

#include <chrono>
#include <utility>

#include <fmt/format.h>
#include <httplib.h>

#include "base/duration.h"
#include "base/scanning.h"
#include "base/text.h"
#include "consul/httplib_releases.h"

namespace consul_sync::docker {

EngineConnection::EngineConnection(consul::Endpoint endpoint)
    : endpoint_(std::move(endpoint)),
      client_(std::make_unique<httplib::ClientImpl>(endpoint_.host, endpoint_.port)) {
  if (endpoint_.scheme == consul::Endpoint::Scheme::unix_socket) {
    client_->set_address_family(AF_UNIX);
    client_->set_default_headers({{"Host", "localhost"}});
  }
  client_->set_keep_alive(true);
  client_->set_follow_location(false);
  httplib_releases::send_targets_as_given(*client_);
  client_->set_socket_options([this](int socket) { watchdog_.watch(socket); });
  // The watchdog enforces the timeouts. A stream of events that is silent for this long is opened again.
  constexpr std::chrono::days longest_silence{20};
  client_->set_connection_timeout(longest_silence);
  client_->set_read_timeout(longest_silence);
}

EngineConnection::~EngineConnection() = default;

tl::unexpected<Error> EngineConnection::failure(Error::Kind kind, std::string_view what) const {
  return fail(kind, fmt::format("the container engine at {} {}", endpoint_.str(), what));
}

Result<> EngineConnection::get(const std::string& target, Duration timeout, const Receiver& receiver) {
  constexpr int ok = 200;
  constexpr int no_such_thing = 404;
  constexpr std::size_t longest_explanation = 300;
  int status = 0;
  std::string explanation;
  bool refused_body = false;
  const auto on_reply = [&](const httplib::Response& reply) {
    status = reply.status;
    if (status == ok && receiver.on_start) receiver.on_start(reply.get_header_value("Api-Version"));
    return true;
  };
  const auto on_body = [&](const char* data, std::size_t size) {
    const std::string_view piece{data, size};
    if (status != ok) explanation += piece.substr(0, longest_explanation - explanation.size());
    refused_body = status == ok && receiver.on_body && !receiver.on_body(piece);
    return !refused_body;
  };

  using enum Error::Kind;
  if (!watchdog_.arm(timeout)) return fail(cancelled, "the request was cancelled");
  const auto result = client_->Get(endpoint_.prefix + target, on_reply, on_body);
  if (watchdog_.disarm(client_->is_socket_open() != 0) != consul::Watchdog::Outcome::in_time)
    return failure(no_answer, "did not answer within " + format_duration(timeout));
  if (refused_body) return failure(garbled, "sent a reply that is too large");
  if (result.error() == httplib::Error::Connection) {
    return failure(unreachable,
                   "cannot be reached; check that it is running, that this user may use its socket, and the "
                   "address (DOCKER_HOST)");
  }
  if (!result) return failure(no_answer, "closed the connection");
  if (status == ok) return {};
  return failure(status == no_such_thing ? not_found : rejected,
                 fmt::format("answered {}: {}", status, printable(trimmed(explanation))));
}

}  // namespace consul_sync::docker
