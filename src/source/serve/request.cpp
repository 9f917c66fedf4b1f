#include "source/serve/request.h"

#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "consul_sync/names.h"

namespace consul_sync::source::serve {

namespace {

// Copying and printing JSON are recursive, so the depth must be bounded before either.
constexpr int deepest_nesting = 100;

bool nests_too_deeply(std::string_view json) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < json.size() && depth <= deepest_nesting; ++at) {
    const char c = json[at];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++at;
    if (!in_string && (c == '[' || c == '{')) ++depth;
    if (!in_string && (c == ']' || c == '}')) --depth;
  }
  return depth > deepest_nesting;
}

Request refused(Code code, std::string message, const Json& id = Json()) {
  Request request;
  request.id.emplace(id);
  request.refusal = Refusal{code, {Error::Kind::invalid, std::move(message)}};
  return request;
}

Request request_of(Json message) {
  if (!message.is_object())
    return refused(Code::invalid_request, "a request is one JSON object; send a batch as one request a line");
  const Json id = message.value("id", Json());
  if (!id.is_null() && !id.is_string() && !id.is_number())
    return refused(Code::invalid_request, R"("id" must be a string or a number)");
  const auto refuse = [&](std::string why) { return refused(Code::invalid_request, std::move(why), id); };
  if (message["jsonrpc"] != "2.0") return refuse(R"(a request needs "jsonrpc": "2.0")");
  if (!message["method"].is_string()) return refuse(R"(a request needs a "method", as a string)");

  Request request;
  if (message.contains("id")) request.id.emplace(id);
  request.method = message["method"].get<std::string>();
  request.params = std::move(message["params"]);
  return request;
}

std::string line_of(Json message) {
  message["jsonrpc"] = "2.0";
  return message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

Request parse_request(const Result<std::string>& line) {
  if (!line) return refused(Code::invalid_request, line.error().message);
  if (nests_too_deeply(*line))
    return refused(Code::invalid_request, fmt::format("a request may nest at most {} deep", deepest_nesting));
  // The parser's own messages quote the line, which may hold a token.
  try {
    return request_of(Json::parse(*line));
  } catch (const Json::parse_error& problem) {
    return refused(Code::not_json,
                   fmt::format("this line is not JSON in UTF-8: see its byte {}", problem.byte));
  } catch (const Json::out_of_range&) {
    return refused(Code::not_json, "this line has a number that is too large");
  }
}

std::string result_line(const Json& id, const Json& result) {
  return line_of({{"id", id}, {"result", result}});
}

std::string error_line(const Json& id, const Refusal& refusal) {
  const auto& [code, error] = refusal;
  const Json data{{"kind", name_of(error.kind)}, {"retry_can_help", error.retry_can_help()}};
  return line_of({{"id", id},
                  {"error", {{"code", static_cast<int>(code)}, {"message", error.message}, {"data", data}}}});
}

std::string notification_line(const std::string& method, const Json& params) {
  return line_of({{"method", method}, {"params", params}});
}

}  // namespace consul_sync::source::serve
