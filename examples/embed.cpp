// Registers one service with the agent that CONSUL_HTTP_ADDR names, and removes it again.

#include <iostream>

#include <consul_sync/connect.h>
#include <consul_sync/syncer.h>

int main() {
  using namespace std::chrono_literals;

  const auto config = consul_sync::AgentConfig::from_env();
  if (!config) {
    std::cerr << config.error().message << '\n';
    return 1;
  }
  consul_sync::Syncer syncer{consul_sync::connect(*config), {.owner = "node-agent"}};

  const consul_sync::Workload web{.id = "alloc-1",
                                  .services = {{.name = "web", .port = 8080, .tags = {"urlprefix-/"}}}};
  syncer.set(web);    // Returns at once. A later set() of the same workload replaces it.
  syncer.restored();  // All workloads are set, so the syncer may remove this owner's other services.

  auto done = syncer.wait_synced(web.id, 30s);
  if (done) std::cout << "registered " << syncer.status(web.id).front().id.str() << '\n';
  if (done) done = syncer.drain(web.id, 30s);
  if (!done) std::cerr << done.error().message << '\n';
  return done ? 0 : 1;
}
