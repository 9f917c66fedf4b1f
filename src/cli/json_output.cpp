#include "cli/json_output.h"

#include <utility>

#include <nlohmann/json.hpp>

#include "model/body.h"

namespace consul_sync::cli {
namespace {

using Json = nlohmann::json;

std::string document(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

const char* source_word(input::NodeFact::From from) {
  using enum input::NodeFact::From;
  if (from == host) return "host";
  if (from == config) return "config";
  return from == flag ? "flag" : "default";
}

}  // namespace

void declare_json(Flags& flags, bool& wanted) {
  flags.heading("Output");
  flags.toggle("json", wanted, "Print the result as JSON.");
}

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Result<std::string> registrations_json(const Desired& desired) {
  auto services = Json::array();
  for (const auto& [id, registration] : desired) {
    const auto body = register_body(registration.service);
    if (!body) return fail(body.error());
    services.push_back(Json::parse(*body));
  }
  return document({{"services", std::move(services)}});
}

std::string facts_json(const std::vector<input::NodeFact>& facts) {
  auto list = Json::array();
  for (const auto& fact : facts) {
    list.push_back({{"name", fact.name},
                    {"value", fact.value},
                    {"source", source_word(fact.from)},
                    {"origin", fact.origin}});
  }
  return document({{"facts", std::move(list)}});
}

}  // namespace consul_sync::cli
