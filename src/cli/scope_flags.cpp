#include "cli/scope_flags.h"

#include <string>

namespace consul_sync::cli {

void ScopeFlags::declare(Flags& flags) {
  reading.declare(flags);
  owner.declare(flags);
  agent.declare(flags);
}

Result<Declared> ScopeFlags::read(const AgentConfig& config, Console& console) const {
  constexpr int highest_port = 65535;
  int made_up = 0;
  auto lenient = reading;
  lenient.given.pick_port = [&](const std::string&, const std::string&) -> Result<int> {
    return highest_port - (made_up++ % highest_port);
  };
  auto declared = read_whole(lenient, owner.given(), &config, console);
  if (declared) declared->ports_made_up = made_up > 0;
  return declared;
}

}  // namespace consul_sync::cli
