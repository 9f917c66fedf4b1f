#include "plan/check_edits.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/duration.h"
#include "base/redaction.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/registration.h"

namespace consul_sync {
namespace {

/// Whether the agent lists this check's interval and timeout.
bool lists_times(const CheckState* listed) {
  return listed != nullptr && listed->interval > Duration::zero();
}

/// Whether the registered digest is that of the wanted service with the registered fields. Nothing else has
/// then changed. Only the fields that are commonly edited are tried.
bool fields_explain_digest(Service service, const Service& registered) {
  service.tags = registered.tags;
  service.meta = registered.meta;
  service.weights = registered.weights;
  service.port = registered.port;
  service.address = registered.address;
  for (auto* part : with_sidecar(service)) {
    std::erase_if(part->meta, [](const auto& pair) { return marks::is_mark(pair.first); });
  }
  return digest_of(service) == std::string{marks::value_of(registered, marks::digest_key)};
}

/// The same, with the intervals and timeouts that the agent lists too.
bool listed_values_explain_digest(Service service, const Service& registered, const Observed& observed) {
  for (auto& check : service.checks) {
    const auto* listed = observed.find_check(check.id);
    if (!lists_times(listed)) continue;
    check.interval = listed->interval;
    check.timeout = listed->timeout;
  }
  return fields_explain_digest(std::move(service), registered);
}

// Each `plan_value` function returns a setting as a plan shows it. A setting that is left out is absent.

FieldChange::Value plan_value(const auto& setting) {
  return setting == std::remove_cvref_t<decltype(setting)>{} ? FieldChange::Value{} : setting;
}
FieldChange::Value plan_value(int number) { return plan_value(std::int64_t{number}); }
FieldChange::Value plan_value(Duration time) {
  return time == Duration::zero() ? FieldChange::Value{} : format_duration(time);
}

std::vector<std::string> redacted_words(std::vector<std::string> words) {
  for (auto& word : words) word = redacted(word);
  return words;
}

/// The catalog lists what the checks of a service with no owner probe.
bool probes_as_listed(const Check& wanted, const Service& registered) {
  const auto listed = std::ranges::find(registered.checks, wanted.id, &Check::id);
  if (listed == registered.checks.end()) return false;
  auto compared = wanted;
  compared.name = listed->name;
  compared.notes = listed->notes;
  compared.initial_status.reset();
  return compared == *listed;
}

/// Collects the edits of one check.
class CheckEditLister {
 public:
  CheckEditLister(const Check& check, const CheckState* listed, std::vector<FieldChange>& edits)
      : check_(check), listed_(listed), edits_(edits) {}

  void add_listed_settings() {
    if (!lists_times(listed_)) return;
    compare("interval", listed_->interval, check_.interval);
    compare("timeout", listed_->timeout, check_.timeout);
  }

  void add_unlisted_settings() {
    std::visit([this](const auto& probe) { add_probe(probe); }, check_.probe);
    if (!lists_times(listed_)) {
      add("interval", check_.interval);
      add("timeout", check_.timeout);
    }
    add("success_before_passing", check_.success_before_passing);
    add("failures_before_warning", check_.failures_before_warning);
    add("failures_before_critical", check_.failures_before_critical);
    add("deregister_critical_service_after", check_.deregister_critical_after);
  }

 private:
  void add_probe(const HttpProbe& probe) {
    add("http", redacted(probe.url));
    add("method", probe.method);
    // A header's value, or the body, may hold a credential.
    add("header_names", transformed(probe.headers, [](const auto& header) { return header.first; }));
    add("disable_redirects", probe.disable_redirects);
    add("tls_server_name", probe.tls.server_name);
    add("tls_skip_verify", probe.tls.skip_verify);
  }
  void add_probe(const TtlProbe& probe) { add("ttl", probe.ttl); }
  void add_probe(const AliasProbe& probe) {
    add("alias_service", probe.service.str());
    add("alias_node", probe.node.str());
  }
  void add_probe(const OsServiceProbe& probe) { add("os_service", probe.name); }
  void add_probe(const auto& probe) {
    if constexpr (requires { probe.args; }) add("args", redacted_words(probe.args));
    if constexpr (requires { probe.target; }) add("target", probe.target);
    if constexpr (requires { probe.use_tls; }) add("use_tls", probe.use_tls);
  }

  void add(std::string_view setting, const auto& value) {
    auto after = plan_value(value);
    if (std::holds_alternative<std::monostate>(after)) return;
    edits_.push_back({field_of(setting), {}, std::move(after), FieldChange::Kind::unlisted});
  }

  void compare(std::string_view setting, Duration before, Duration after) {
    if (before != after) edits_.push_back({field_of(setting), plan_value(before), plan_value(after)});
  }

  [[nodiscard]] std::string field_of(std::string_view setting) const {
    return fmt::format("checks.{}.{}", check_.name.empty() ? check_.id.str() : check_.name, setting);
  }

  const Check& check_;
  const CheckState* listed_;
  std::vector<FieldChange>& edits_;
};

}  // namespace

bool may_edit_checks(const Service& wanted, const Service& registered) {
  const bool has_checks = !wanted.checks.empty() || (wanted.sidecar && !wanted.sidecar->checks.empty());
  return has_checks && !fields_explain_digest(wanted, registered);
}

bool differ_only_in_requests(Service a, Service b) {
  for (auto* service : {&a, &b}) {
    service->meta.erase(marks::digest_key);
    for (auto& check : service->checks) {
      if (auto* http = std::get_if<HttpProbe>(&check.probe)) *http = {.tls = http->tls};
    }
  }
  return a == b;
}

std::vector<FieldChange> check_edits(const Service& wanted, const Service& registered,
                                     const Observed& observed) {
  std::vector<FieldChange> edits;
  if (wanted.checks.empty()) return edits;
  const bool only_listed_values_changed = listed_values_explain_digest(wanted, registered, observed);
  for (const auto& check : wanted.checks) {
    if (check.id == lease_check_id(wanted.id)) continue;
    if (probes_as_listed(check, registered)) continue;
    CheckEditLister lister{check, observed.find_check(check.id), edits};
    lister.add_listed_settings();
    if (!only_listed_values_changed) lister.add_unlisted_settings();
  }
  return edits;
}

}  // namespace consul_sync
