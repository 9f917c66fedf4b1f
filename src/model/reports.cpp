#include "model/reports.h"

#include "model/body.h"

namespace consul_sync {

std::optional<Duration> report_lifetime(const Check& check, const Service& service) {
  return service.node ? time_between_results(check) : ttl_of(check);
}

bool takes_reports(const CheckState& check, const Service& service) {
  return service.node || check.type.empty() || check.type == "ttl";
}

bool is_news_to_catalog(const CheckState& stored, Health health, const std::string& output) {
  return stored.health != health || (stored.output.empty() && !output.empty());
}

}  // namespace consul_sync
