#include "cli/scope_flags.h"

#include <string>

#include "base/host_port.h"

namespace consul_sync::cli {

void ScopeFlags::declare(Flags& flags) {
  input_flags.declare(flags);
  input_flags.declare_sources_and_target(flags);
  owner.declare(flags);
  agent.declare(flags);
}

Result<Declared> ScopeFlags::read(MustLoad must_load, const std::optional<Owner>& as_owner,
                                  const AgentConfig& config, Console& console) const {
  int placeholders = 0;
  auto with_placeholders = input_flags;
  with_placeholders.given.pick_port = [&](const std::string&, const std::string&) -> Result<int> {
    return highest_port - (placeholders++ % highest_port);
  };
  auto declared = read_declared(must_load, with_placeholders, as_owner, &config, console);
  if (declared) declared->ports_made_up = placeholders > 0;
  return declared;
}

}  // namespace consul_sync::cli
