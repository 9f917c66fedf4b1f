#include "source/serve/declarer.h"

#include <algorithm>
#include <utility>

#include "base/free_ports.h"
#include "base/text.h"
#include "source/declaration.h"
#include "source/serve/encode.h"

namespace consul_sync::source::serve {

namespace {

bool chooses_its_id(const Json& service) {
  for (auto at = service.begin(); service.is_object() && at != service.end(); ++at) {
    if (lowercase(at.key()) == "id" && at->is_string() && !at->get_ref<const std::string&>().empty())
      return true;
  }
  return false;
}

Result<> read_allocation(const Json& allocation, input::Options& options) {
  Params params{allocation, "allocation."};
  options.alloc_id = params.optional_text("id");
  if (params.has("index")) options.alloc_index = params.count("index");
  options.alloc_address = params.optional_text("address");
  options.ports = params.assignments("ports");
  options.canary = params.has("canary") && params.flag("canary");
  return params.finish();
}

Result<input::Loaded> require_one_group(input::Loaded loaded) {
  if (loaded.kind != input::Loaded::Kind::job)
    return fail(Error::Kind::invalid, R"("job" is not a Nomad job)");
  if (loaded.workloads.size() + loaded.filtered.size() != 1) {
    return fail(Error::Kind::invalid,
                R"(give "group", as the name of one of the job's groups whose count is not 0)");
  }
  if (loaded.workloads.empty()) return fail(Error::Kind::invalid, loaded.filtered.front().message);
  return loaded;
}

}  // namespace

Result<Json> Declarer::set(Params& params) {
  WorkloadId workload{params.optional_text("workload")};
  Ports picked;
  auto loaded = params.has("job") ? load_job(params, workload, picked) : load_services(params);
  auto result = loaded ? declare(workload, std::move(*loaded)) : Result<Json>{fail(loaded.error())};
  if (result) {
    declared_.insert_or_assign(workload, std::move(picked));
    only_refused_.erase(workload);
    update_completeness();
  } else if (!workload.empty() && !declared_.contains(workload)) {
    only_refused_.insert(workload);
  }
  return result;
}

void Declarer::removed(const WorkloadId& workload) {
  declared_.erase(workload);
  only_refused_.erase(workload);
  update_completeness();
}

void Declarer::restored() {
  was_restored_ = true;
  update_completeness();
}

Result<input::Loaded> Declarer::load_services(Params& params) const {
  params.text("workload");
  const auto& services = params.any("services");
  if (!services.is_array()) params.expected("services", "a list of services, as in a definition file");
  if (auto read = params.finish(); !read) return fail(read.error());
  // Consul would make each name an ID, and two workloads could then not have a service of the same name.
  auto options = settings_.options;
  options.hash_ids =
      !options.wants_external() && std::none_of(services.begin(), services.end(), chooses_its_id);
  return input::load_text(R"({"services":)" + services.dump() + "}", "services", options);
}

Result<input::Loaded> Declarer::load_job(Params& params, WorkloadId& workload, Ports& picked) const {
  auto options = settings_.options;
  const auto& job = params.any("job");
  if (!job.is_string() && !job.is_object()) params.expected("job", "the text of a job, or its JSON");
  options.group = params.optional_text("group");
  options.vars = params.assignments("variables");
  const auto allocation = read_allocation(params.any("allocation"), options);
  if (workload.empty()) workload = options.alloc_id;
  if (options.alloc_id.empty()) options.alloc_id = workload.str();
  if (workload.empty()) params.expected("workload", "given, unless the allocation has an id");
  if (!allocation) return fail(allocation.error());
  if (auto read = params.finish(); !read) return fail(read.error());

  // A workload that is set again keeps its ports, because its tasks listen on them.
  if (const auto before = declared_.find(workload); before != declared_.end()) picked = before->second;
  FreePorts free_ports;
  options.pick_port = [&](const std::string& group, const std::string& label) -> Result<int> {
    if (picked.contains(label)) return picked.at(label);
    return free_ports.pick(group, label).map([&](int number) {
      picked.emplace(label, number);
      return number;
    });
  };
  options.runs_tasks = true;
  return input::load_text(job.is_string() ? job.get<std::string>() : job.dump(), "job", options)
      .and_then(require_one_group);
}

Result<Json> Declarer::declare(const WorkloadId& workload, input::Loaded loaded) {
  if (auto prepared = settings_.prepare(loaded); !prepared) return fail(prepared.error());
  Json result{{"workload", workload.str()}, {"warnings", loaded.warnings}};
  if (loaded.kind == input::Loaded::Kind::job) {
    result["tasks"] = encode(loaded.tasks);
    result["ports"] = Json::object();
    for (const auto& port : loaded.ports) result["ports"][port.label] = port.number;
  }
  auto declaration = declaration_of(std::move(loaded));
  auto& declared = declaration.workloads.at(0);
  declared.id = workload;
  if (auto taken = syncer_.set(std::move(declared), std::move(declaration.environment)); !taken)
    return fail(taken.error());
  result["services"] = encode(syncer_.services(workload));
  return Result<Json>{tl::in_place, std::move(result)};
}

void Declarer::update_completeness() {
  if (is_complete_ || !was_restored_ || !only_refused_.empty()) return;
  is_complete_ = true;
  syncer_.restored();
}

}  // namespace consul_sync::source::serve
