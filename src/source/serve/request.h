#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "consul_sync/result.h"

// The messages of JSON-RPC 2.0.

namespace consul_sync::source::serve {

using Json = nlohmann::json;

enum class Code {
  not_json = -32700,
  invalid_request = -32600,
  no_such_method = -32601,
  invalid_params = -32602,
  failed = -32000,
};

/// Why a message gets an error in reply.
struct Refusal {
  Code code{};
  Error error;
};

struct Request {
  /// It is unset for a notification, which gets no reply. It is null if the line's ID cannot be read.
  std::optional<Json> id;
  std::string method;
  Json params;
  std::optional<Refusal> refusal;  ///< It is set if the line is no request.
};

/// The line is an error if it was too long.
Request parse_request(const Result<std::string>& line);

// Each of these returns one line, with its newline.
std::string result_line(const Json& id, const Json& result);
std::string error_line(const Json& id, const Refusal& refusal);
std::string notification_line(const std::string& method, const Json& params);

}  // namespace consul_sync::source::serve
