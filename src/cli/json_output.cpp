#include "cli/json_output.h"

#include <cstddef>
#include <optional>
#include <utility>
#include <variant>

#include <nlohmann/json.hpp>

#include "base/overloaded.h"
#include "cli/advice.h"
#include "cli/status_text.h"
#include "cli/wording.h"
#include "consul/catalog_bodies.h"
#include "model/body.h"
#include "model/canonical_json.h"
#include "model/external.h"
#include "model/marks.h"
#include "model/words.h"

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

Json value_json(const FieldChange::Value& value) {
  return std::visit(
      Overloaded{[](std::monostate) { return Json{}; }, [](const auto& set) { return Json(set); }}, value);
}

Json identity_json(const Service& service, const std::optional<Owner>& owner) {
  Json json{{"id", service.id.empty() ? Json{} : Json(external::stored_id_of(service).str())},
            {"name", service.name},
            {"owner", owner ? Json(owner->str()) : Json{}}};
  if (service.node) json["node"] = service.node->name.str();
  return json;
}

Json action_json(std::string_view verb, const Service& service, const Result<Outcome>* result) {
  auto json = identity_json(service, marks::owner_of(service));
  json["action"] = verb;
  if (result == nullptr) return json;
  if (*result) {
    json["result"] = **result == Outcome::done ? "done" : "evicting";
  } else {
    json["result"] = "failed";
    json["error"] = with_advice(result->error());
  }
  return json;
}

Json finding_json(const status::Finding& finding) {
  auto json =
      identity_json(finding.service, finding.owner.empty() ? std::nullopt : std::optional{finding.owner});
  if (!finding.node.empty()) json["node"] = finding.node.str();
  json["address"] = finding.service.address;
  json["port"] = finding.service.port;
  json["health"] = finding.health ? Json(consul_sync::to_word(*finding.health)) : Json{};
  json["state"] = to_word(finding.state());
  if (finding.prober != status::Finding::Prober::none)
    json["probed_by"] = finding.prober == status::Finding::Prober::esm ? "consul-esm" : "writer";
  json["remarks"] = remarks_on(finding);
  for (const auto& role : finding.roles)
    json["roles"].push_back({{"name", role.name}, {"held", role.held}, {"last_result", role.last_result}});
  auto& causes = json["causes"] = Json::array();
  for (const auto& cause : finding.causes) {
    causes.push_back({{"kind", to_word(cause.kind)},
                      {"message", cause_with_advice(cause, finding.service)},
                      {"output", cause.output}});
  }
  return json;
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
  canonical::Json all{R"({"services":[)"};
  for (const auto& [id, registration] : desired) {
    const auto& service = registration.service;
    const auto body = service.node ? consul::catalog_register_body(service) : register_body(service);
    if (!body) return fail(body.error());
    all.text.append(all.text.ends_with('[') ? "" : ",").append(*body);
  }
  all.text += "]}";
  return canonical::indented(all) + '\n';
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

std::string plan_json(const Plan& plan, const Outcomes& outcomes) {
  auto actions = Json::array();
  for (std::size_t i = 0; i < plan.actions.size(); ++i) {
    const auto& action = plan.actions[i];
    auto json =
        action_json(wording_of(action).verb, service_of(action), outcomes.empty() ? nullptr : &outcomes[i]);
    auto& changes = json["changes"] = Json::array();
    for (const auto& change : changes_of(action)) {
      changes.push_back({{"field", change.field},
                         {"before", value_json(change.before)},
                         {"after", value_json(change.after)}});
    }
    if (const auto* conflict = std::get_if<Conflict>(&action))
      json.emplace("error", with_advice(conflict->reason));
    actions.push_back(std::move(json));
  }
  return document({{"actions", std::move(actions)}, {"unchanged", plan.unchanged}});
}

std::string maintenance_json(std::string_view verb, const std::vector<Service>& services,
                             const Outcomes& outcomes) {
  auto actions = Json::array();
  for (std::size_t i = 0; i < services.size(); ++i)
    actions.push_back(action_json(verb, services[i], &outcomes[i]));
  return document({{"actions", std::move(actions)}});
}

std::string status_json(const status::Findings& findings, std::span<const status::Writer> writers) {
  auto services = Json::array();
  for (const auto& finding : findings) services.push_back(finding_json(finding));
  Json json{{"services", std::move(services)}};
  for (const auto& [owner, description, standby, note] : writers) {
    json["writers"].push_back({{"owner", owner.str()},
                               {"alive", description ? Json(description->has_value()) : Json{}},
                               {"process", description && *description ? Json(**description) : Json{}},
                               {"standby", standby ? Json(*standby) : Json{}}});
  }
  return document(json);
}

}  // namespace consul_sync::cli
