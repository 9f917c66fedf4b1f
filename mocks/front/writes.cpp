#include "front/writes.h"

#include <optional>
#include <utility>

#include "front/decode.h"

namespace consul_sync::mocks::writes {
namespace {

Write mark_check(const Query& query, Health health) {
  return {{},
          [&query, health](Api& api) { return api.update_check(query.id, health, query.get("note")); },
          query.id};
}

}  // namespace

Write register_service(const Query& query, Profile profile) {
  Service service;
  auto understood = decode_service(query.request.body, profile, service);
  const bool replace =
      query.has("replace-existing-checks") &&
      (query.get("replace-existing-checks").empty() || query.get("replace-existing-checks") == "true");
  return {std::move(understood),
          [service, replace](Api& api) { return api.register_service(service, replace); },
          service.id.empty() ? service.name : service.id.str(), service.name};
}

Write register_check(const Query& query, Profile profile) {
  ServiceId service;
  Check check;
  auto understood = decode_check(query.request.body, profile, service, check);
  return {std::move(understood), [service, check](Api& api) { return api.register_check(service, check); },
          check.id.empty() ? check.name : check.id.str(), service.str()};
}

Write deregister_service(const Query& query, Profile /*profile*/) {
  return {{}, [&](Api& api) { return api.deregister_service(query.id); }, query.id};
}

Write deregister_check(const Query& query, Profile /*profile*/) {
  return {{}, [&](Api& api) { return api.deregister_check(query.id); }, query.id};
}

Write update_check(const Query& query, Profile /*profile*/) {
  Health health{};
  std::string output;
  auto understood = decode_check_update(query.request.body, health, output);
  return {std::move(understood),
          [&query, health, output](Api& api) { return api.update_check(query.id, health, output); },
          query.id};
}

Write pass_check(const Query& query, Profile /*profile*/) { return mark_check(query, Health::passing); }
Write warn_check(const Query& query, Profile /*profile*/) { return mark_check(query, Health::warning); }
Write fail_check(const Query& query, Profile /*profile*/) { return mark_check(query, Health::critical); }

Write set_maintenance(const Query& query, Profile /*profile*/) {
  if (query.id.empty() && query.request.path.ends_with('/')) return {refuse(400, "Missing service ID")};
  const auto on = parse_go_bool(query.get("enable"));
  if (!on) return {refuse(400, "Missing or invalid value for enable")};
  const auto reason = *on ? std::optional{query.get("reason")} : std::nullopt;
  return {{}, [&query, reason](Api& api) { return api.set_maintenance(query.id, reason); }, query.id};
}

}  // namespace consul_sync::mocks::writes
