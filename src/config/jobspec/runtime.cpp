#include "config/jobspec/runtime.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "config/jobspec/scanning.h"

namespace consul_sync::jobspec {
namespace {

constexpr std::string_view meta_prefix = "NOMAD_META_";
/// Each reference is charged this many bytes besides its text, so that the limit also bounds the work.
constexpr std::size_t reference_cost = 64;

bool is_reference_character(char c) { return is_ascii_alphanumeric(c) || c == '_' || c == '.' || c == '-'; }

/// Returns the map's entry for a name. If the map could not be evaluated and `may_hold` is true, returns why.
std::optional<hcl::Outcome<Text>> setting_in(const VariableMap& settings, std::string_view name,
                                             bool may_hold) {
  if (const auto found = settings.values.find(name); found != settings.values.end()) return found->second;
  if (settings.fault && may_hold) return hcl::Outcome<Text>{tl::unexpect, *settings.fault};
  return {};
}

bool may_be_known_on_a_node(std::string_view name) {
  if (name.starts_with("node.")) return std::ranges::find(node_fact_names, name) != node_fact_names.end();
  return is_fact_name(name) || name.starts_with(fields::unset_reference_prefix);
}

template <class Map>
void add_names(fields::Names& names, const Map& map) {
  for (const auto& entry : map) names.emplace_back(entry.first);
}

}  // namespace

std::string replace_references(std::string_view text,
                               const std::function<std::optional<std::string>(std::string_view)>& lookup) {
  std::string result;
  for (auto start = text.find("${"); start != text.npos; start = text.find("${")) {
    result += text.substr(0, start);
    text.remove_prefix(start + 2);
    const std::string_view name{text.begin(), std::ranges::find_if_not(text, is_reference_character)};
    const auto value =
        !name.empty() && text.substr(name.size()).starts_with('}') ? lookup(name) : std::nullopt;
    result += value.value_or("${");
    if (value) text.remove_prefix(name.size() + 1);
  }
  return result.append(text);
}

void PlacementContext::error(hcl::Range where, std::string message, std::string hint) const {
  diagnostics.add(hcl::error(where, std::move(message), std::move(hint)));
}

void PlacementContext::warn(hcl::Range where, std::string message, std::string hint) const {
  diagnostics.add(hcl::warning(where, std::move(message), std::move(hint)));
}

hcl::Diagnostic PlacementContext::guess(hcl::Range where, std::string message, std::string hint) const {
  return fields::guess(guesses, where, std::move(message), std::move(hint));
}

void PlacementContext::report_missing_port(hcl::Range where, const std::string& label) const {
  error(where, fmt::format("the dynamic port {} has no number", in_quotes(label)),
        advice(Hint::give_port, label));
}

std::string PlacementContext::did_you_mean(std::string_view given,
                                           const std::function<fields::Names()>& known) {
  if (hints_left == 0) return {};
  --hints_left;
  return hcl::did_you_mean(given, known());
}

Runtime::Runtime(PlacementContext& shared, const Builtins& builtins, const JobSpec& job,
                 const GroupSpec& group)
    : context_(&shared), builtins_{&builtins}, meta_{&group.meta, &job.meta} {}

Runtime Runtime::for_task(const Builtins& builtins, const TaskSpec& task) const {
  auto inner = *this;
  inner.builtins_.insert(inner.builtins_.begin(), &builtins);
  inner.meta_.insert(inner.meta_.begin(), &task.meta);
  inner.env_ = &task.env;
  return inner;
}

Runtime Runtime::with_context(PlacementContext& other) const {
  auto copy = *this;
  copy.context_ = &other;
  return copy;
}

std::string Runtime::expand(const Text& text) const { return expand_up_to(Tier::env, text, Unknown::warn); }

std::string Runtime::expand_locator(const Text& text) const {
  return expand_up_to(Tier::env, text,
                      context_->guesses == fields::Guesses::refuse ? Unknown::refuse : Unknown::warn);
}

std::optional<std::string> Runtime::expand_fully(const Text& text) const {
  const auto unresolved_before = context_->unresolved_references;
  auto expanded = expand_up_to(Tier::env, text, Unknown::refuse);
  if (context_->unresolved_references == unresolved_before) return expanded;
  ++context_->skipped_values;
  return {};
}

std::string Runtime::expand_quietly(const Text& text) const {
  return expand_up_to(Tier::env, text, Unknown::ignore);
}

std::vector<std::string> Runtime::expand(const std::vector<Text>& texts) const {
  return transformed(texts, [this](const Text& text) { return expand(text); });
}

Meta Runtime::expand(const std::vector<fields::Pair>& pairs) const {
  Meta expanded;
  for (const auto& [key, value] : pairs) {
    if (const auto name = expand_fully(key)) expanded[*name] = expand(value);
  }
  return expanded;
}

std::string Runtime::expand_up_to(Tier tier, const Text& text, Unknown unknown) const {
  if (text.value.find('$') == std::string::npos) return text.value;
  return replace_references(text.value, [&](std::string_view name) -> std::optional<std::string> {
    auto& left = context_->bytes_left;
    if (left == 0) return "";
    auto value = lookup(tier, name, text.range, unknown);
    if (!value && unknown != Unknown::ignore) report_unknown(name, text.range, unknown);
    if (left == 0) return "";
    left -= std::min(left, reference_cost + name.size() + (value ? value->size() : 0));
    if (left == 0) {
      context_->error(text.range,
                      fmt::format("the job's ${{...}} references expand to more than the limit of {} MiB",
                                  hcl::limits::evaluation_bytes >> 20));
    }
    return value;
  });
}

std::optional<std::string> Runtime::lookup(Tier tier, std::string_view name, hcl::Range where,
                                           Unknown unknown) const {
  const auto value_of = [&](const hcl::Outcome<Text>& setting, Tier sees) {
    if (!setting) ++context_->unresolved_references;
    return expand_up_to(sees, context_->diagnostics.take(setting).value_or(Text{}), unknown);
  };
  if (tier == Tier::env && env_ != nullptr) {
    const bool is_nomads = name.starts_with("NOMAD_") || is_fact_name(name);
    if (const auto setting = setting_in(*env_, name, !is_nomads && unknown != Unknown::ignore))
      return value_of(*setting, Tier::meta);
  }
  if (tier != Tier::builtin && name.starts_with(meta_prefix)) {
    for (const auto* meta : meta_) {
      if (const auto setting = setting_in(*meta, name, true)) return value_of(*setting, Tier::builtin);
    }
  }
  return builtin(name, where);
}

std::optional<std::string> Runtime::builtin(std::string_view name, hcl::Range where) const {
  for (const auto* table : builtins_) {
    const auto found = table->find(name);
    if (found == table->end()) continue;
    const auto& [value, missing_port, assumes_loopback, problem] = found->second;
    if (!missing_port.empty()) context_->report_missing_port(where, missing_port);
    if (problem) context_->diagnostics.add(*problem);
    if (assumes_loopback && context_->on_any_node) {
      ++context_->unresolved_references;
    } else if (assumes_loopback) {
      context_->warn(
          where,
          fmt::format("${{{}}} uses 127.0.0.1 here, since no agent is asked for the node's address", name),
          context_->advice(Hint::give_address));
    }
    return value;
  }
  const auto* fact = context_->node.find(name);
  return fact != nullptr ? std::optional{fact->value} : std::nullopt;
}

void Runtime::report_unknown(std::string_view name, hcl::Range where, Unknown unknown) const {
  ++context_->unresolved_references;
  if (context_->on_any_node && may_be_known_on_a_node(name)) return;
  auto hint = context_->did_you_mean(name, [&] {
    fields::Names known;
    add_names(known, context_->node.facts);
    for (const auto* table : builtins_) add_names(known, *table);
    for (const auto* meta : meta_) add_names(known, meta->values);
    if (env_ != nullptr) add_names(known, env_->values);
    std::erase(known, name);
    return known;
  });
  if (name == "attr.unique.network.ip-address") hint = context_->advice(Hint::give_address);
  if (hint.empty() && is_fact_name(name)) hint = context_->advice(Hint::describe_node);
  if (unknown == Unknown::refuse) {
    if (hint.empty()) hint = "write the value itself, or declare a variable for it";
    context_->error(where,
                    fmt::format("${{{}}} is not known here, and this value cannot do without it", name),
                    std::move(hint));
  } else {
    context_->warn(where, fmt::format("${{{}}} is not known here, and stays as it is written", name),
                   std::move(hint));
  }
}

void Runtime::export_to(std::map<std::string, std::string>& environment) const {
  hcl::Diagnostics discarded;
  PlacementContext quiet_context{
      .node = context_->node, .diagnostics = discarded, .bytes_left = context_->bytes_left};
  const auto quiet = with_context(quiet_context);
  for (const auto* meta : meta_) {
    for (const auto& [name, setting] : meta->values) {
      if (!setting || environment.contains(name)) continue;
      environment[name] = quiet.expand_up_to(Tier::builtin, *setting, Unknown::ignore);
    }
  }
  for (const auto* table : builtins_) export_builtins(*table, environment);
}

void export_builtins(const Builtins& builtins, std::map<std::string, std::string>& environment) {
  for (const auto& [name, variable] : builtins) {
    if (variable.missing_port.empty()) environment.emplace(name, variable.value);
  }
}

}  // namespace consul_sync::jobspec
