#include "cli/input_flags.h"

#include <filesystem>
#include <limits>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/input_wording.h"
#include "cli/target_choice.h"
#include "config/input/input.h"
#include "model/validate.h"
#include "source/files/input_files.h"

namespace consul_sync::cli {
namespace {

Reader into_paths(std::vector<std::filesystem::path>& paths) {
  return [&paths](const std::string& value) -> Result<> {
    if (value.empty()) return expecting("a file");
    paths.emplace_back(value);
    return {};
  };
}

bool names_a_descriptor(std::string_view path) {
  return path.starts_with("/dev/stdin") || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

}  // namespace

tl::unexpected<Error> no_default_owner(std::string_view subject) {
  return bad_usage(
      fmt::format("{} no default owner; give --owner NAME or set CONSUL_SYNC_OWNER. That owner's services "
                  "are removed once no input declares them, so choose a name that nothing else on this "
                  "agent uses",
                  subject));
}

void InputFlags::declare_reading(Flags& flags) {
  flags.operands(inputs);
  flags.heading("Input");
  flags.repeated("var", "NAME=VALUE", into(given.vars), "A variable of an input. -var works too.");
  flags.repeated("var-file", "FILE", into_paths(given.var_files),
                 "A file of variables. -var-file works too.");
  flags.toggle("allow-undeclared-vars", given.allow_undeclared_vars,
               "Only warn of a variable that no input declares.");
  flags.toggle("hash-ids", given.hash_ids, "Hash a definition file's IDs, so that replicas can share it.");
}

void InputFlags::declare(Flags& flags) {
  declare_reading(flags);
  flags.heading("Allocation");
  flags.repeated("port", "[SCOPE/]LABEL=N", into(given.ports),
                 "A dynamic port (NOMAD_HOST_PORT_LABEL). SCOPE is a job, group or task.");
  flags.option("group", "NAME", into(given.group), "Only this group of the job.");
  flags.option("alloc-id", "ID", into(given.alloc_id), "By default, a UUID derived from the owner.");
  flags.option("alloc-index", "N", into(given.alloc_index, 0, std::numeric_limits<int>::max()),
               "By default 0.");
  flags.option("alloc-address", "IP", into(given.alloc_address), "For the address modes alloc and driver.");
  flags.toggle("canary", given.canary, "Use the canary tags and meta.");

  declare_node(flags);
  flags.toggle("ignore-constraints", given.ignore_constraints, "Place every group, whatever the node is.");
}

void InputFlags::declare_node(Flags& flags) {
  flags.heading("Node");
  flags.option("address", "IP", into(given.address),
               "The host's address. Without it, clients and checks use the address of the agent's node.");
  flags.repeated("node-config", "FILE", into_paths(given.node_configs),
                 "A Nomad client config, in HCL or JSON.");
  flags.repeated("attr", "NAME=VALUE", into(given.attrs), "A further attribute of the node.");
}

void InputFlags::declare_allow_empty(Flags& flags) {
  flags.heading("Input");
  flags.toggle("allow-empty", allow_empty, "Take a directory with no input files to declare no services.");
}

void InputFlags::declare_sources_and_target(Flags& flags) {
  declare_target(flags, given.target);
  engine.declare(flags);
  declare_container_settings(flags, given.containers);
}

Result<input::Options> InputFlags::options(const std::optional<Owner>& owner) const {
  if (given.wants_external()) {
    if (engine.is_given()) {
      return bad_usage(
          "--docker cannot go with --catalog: the catalog has no leases, so nothing would remove a dead "
          "container's services");
    }
    if (given.hash_ids)
      return bad_usage("--hash-ids cannot go with --catalog, where each node has its own IDs");
    if (!given.address.empty()) {
      return bad_usage(
          "--address cannot go with --catalog: an external service has its own address, or its node's");
    }
  }
  auto complete = given;
  complete.owner = owner.value_or(Owner{});
  complete.wording = &flag_wording();
  complete.environment = input::process_environment();
  if (const auto valid = owner ? validate(*owner) : Result<>{}; !valid) return fail(valid.error());
  return input::validate(complete).map([&] { return complete; });
}

Result<> InputFlags::require_inputs_and(const std::optional<Owner>& owner) const {
  if (!has_input()) {
    return bad_usage(
        "an INPUT is needed: a job file, a service-definition file, a directory of them, - or --docker");
  }
  if (owner || inputs.empty()) return {};
  if (inputs.size() > 1 || engine.is_given()) return no_default_owner("several inputs have");
  if (inputs.front() == "-") return no_default_owner("standard input has");
  // Every `<(...)` has the same path. With that as the owner, each would remove the services of the others.
  if (names_a_descriptor(inputs.front()) || source::is_stream(inputs.front()))
    return no_default_owner("a pipe has");
  if (input::is_directory_input(inputs.front()))
    return no_default_owner(fmt::format("the directory {} has", in_quotes(inputs.front())));
  return {};
}

}  // namespace consul_sync::cli
