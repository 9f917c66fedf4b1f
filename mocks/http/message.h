#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace consul_sync::mocks::http {

/// Names are in lower case.
using Headers = std::map<std::string, std::string>;

inline std::string value_of(const Headers& headers, const std::string& name) {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

struct Request {
  std::string method{"GET"};
  std::string target{};  ///< The path and query as sent, still escaped.
  std::string body{};
  Headers headers{};
  std::stop_token stopping{};  ///< Is triggered when the server stops, so that a waiting handler can return.

  // Decoded from the target by the server.
  std::string path{};
  std::map<std::string, std::string> query{};  ///< The first value of each parameter.
};

/// Fills in the request's path and query from its target.
void decode_target(Request& request);

/// Returns every value of a parameter that the query may repeat.
std::vector<std::string> query_values(const Request& request, const std::string& name);

struct Reply {
  enum class Delivery {
    whole,
    dropped,  ///< The connection is closed with no answer.
    dripped,  ///< One byte every 50 ms.
  };

  int status{200};
  std::string body{};
  Headers headers{};
  Delivery delivery{};
};

}  // namespace consul_sync::mocks::http
