#include "source/docker/engine_connection.h"

#include <ctime>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/scanning.h"
#include "base/text.h"

namespace consul_sync::docker {
namespace {

/// A Date header has whole seconds and takes time to arrive, so a small difference counts as none.
Duration clock_offset_in(const std::string& date) {
  std::tm parts{};
  if (strptime(date.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &parts) == nullptr) return {};
  const std::chrono::seconds offset{timegm(&parts) - std::time(nullptr)};
  return abs(offset) > std::chrono::seconds{5} && abs(offset) < std::chrono::years{100} ? offset : Duration{};
}

}  // namespace

tl::unexpected<Error> EngineConnection::failure(Error::Kind kind, std::string_view what) const {
  return fail(kind, fmt::format("the container engine at {} {}", endpoint().str(), what));
}

Result<> EngineConnection::get(const std::string& target, Duration timeout, const Receiver& receiver) {
  constexpr int ok = 200;
  constexpr int no_such_thing = 404;
  constexpr std::size_t longest_explanation = 300;
  int status = 0;
  std::string explanation;
  const auto on_head = [&](http::Head head) {
    status = head.status;
    clock_offset_ = clock_offset_in(head.headers["date"]);
    if (status == ok && receiver.on_start) receiver.on_start(head.headers["api-version"]);
  };
  const auto on_body = [&](std::string_view piece) {
    if (status != ok) explanation += piece.substr(0, longest_explanation - explanation.size());
    return status != ok || !receiver.on_body || receiver.on_body(piece);
  };

  using enum Error::Kind;
  const auto reply =
      client_.send({.target = target, .timeout = timeout, .on_head = on_head, .on_body = on_body});
  if (reply && reply->status == ok) return {};
  if (reply) {
    return failure(reply->status == no_such_thing ? not_found : rejected,
                   fmt::format("answered {}: {}", reply->status, printable(trimmed(explanation))));
  }
  switch (reply.error().kind) {
    case http::Failure::Kind::cancelled:
      return fail(cancelled, "the request was cancelled");
    case http::Failure::Kind::late:
      return failure(no_answer, "did not answer within " + format_duration(timeout));
    case http::Failure::Kind::oversized_headers:
    case http::Failure::Kind::refused_body:
      return failure(garbled, "sent a reply that is too large");
    case http::Failure::Kind::not_connected:
      return failure(
          unreachable,
          "cannot be reached; check that it is running, that this user may use its socket, and the "
          "address (DOCKER_HOST)");
    default:
      return failure(no_answer, "closed the connection");
  }
}

}  // namespace consul_sync::docker
