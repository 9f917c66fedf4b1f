#include "consul_sync/mocks/fake_agent.h"

#include <csignal>
#include <cstdio>
#include <exception>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "agent/words.h"
#include "consul_sync/mocks/fake_server.h"
#include "front/routes.h"
#include "programs/agent_flags.h"
#include "programs/usage.h"

namespace consul_sync::mocks {
namespace {

constexpr auto fake_agent_reference =
    R"(Consul's routes, each with its operation. After a last slash comes an ID or a name.
{}
The catalog's and health routes block on ?index, and /v1/agent/service/ on ?hash. A blocking query's
operation is watch, and an unknown path's is other. A path, parameter or body that the fake does not model
gets 501, and a line on standard error.

Control routes. They need no token, so listen on loopback only. A bad body gets 400 and does nothing.
{}
Kinds of fault:
  status       Does nothing, and answers with "status" (default 500). A 3xx has a Location.
  delay        Does the work, and answers late by "delay".
  drop-before  Does nothing, and closes the connection.
  drop-after   Does the work, and closes the connection.
  half-apply   Answers a registration with 500, having stored a parent without its sidecar, or a known
               service's fields without its new checks.
  garbage      Does the work, and answers 200 with a body that is not JSON.
  drip         Does the work, and answers with one byte every 50 ms.

A fault strikes the next "times" requests that it matches (default 1; -1 until cleared). "subject" limits it to
a service's ID or name, a check's ID, or a key. "operations" limits it to reads, writes or any of those above.

With --upstream, the real agent answers every path. The controls that work then are those of the faults, the
blocked operations and the log, and there is no half-apply.
)";

/// Unlike `cli::into`, this accepts empty text: an empty token leaves ACLs off.
template <class Text>
cli::Reader any_text_into(Text& into) {
  return [&into](const std::string& value) -> Result<> {
    into = Text{value};
    return {};
  };
}

int serve_until_signalled(const FakeOptions& options, const std::string& address) {
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGTERM);
  sigprocmask(SIG_BLOCK, &endings, nullptr);

  const auto server = FakeServer::listen(FakeAgent{options}, address);
  if (!server) {
    fmt::print(stderr, "consul-sync-fake-agent: {}\n", server.error().message);
    return server.error().kind == Error::Kind::invalid ? bad_usage_status : 1;
  }
  fmt::print("{}\n", server->address());
  std::fflush(stdout);
  int received = 0;
  return sigwait(&endings, &received);
}

int run_fake_agent(int argc, char** argv) {
  const ProgramUsage usage{
      .name = "consul-sync-fake-agent",
      .summary = "A fake Consul agent for testing registrars. It prints its address once it is listening.",
      .reference = fmt::format(fake_agent_reference, describe_consul_routes(), describe_control_routes())};
  FakeOptions options;
  std::string address;
  std::vector<std::string> upstreams;
  bool still_clock = false;

  cli::Flags flags;
  flags.option("listen", "HOST:PORT", cli::into(address),
               "Where to listen; port 0 picks a free one. Required.");
  word_option(flags, "profile", "PROFILE", options.profile, "Which Consul to behave as");
  word_option(flags, "probe-result", "STATUS", options.probe_result,
              "What a probe finds at a target that has been given no result");
  flags.option("upstream", "ADDR", upstream_into(upstreams),
               "Pass requests on to the real agent at HOST:PORT, with the faults and the log in between.");
  flags.option("node", "NAME", any_text_into(options.node),
               fmt::format("The node's name. The default is {}.", options.node.str()));
  flags.option("management-token", "TOKEN", any_text_into(options.management_token),
               "Turn ACLs on, denying by default. This token may do anything.");
  flags.toggle("enable-script-checks", options.script_checks, "Accept script checks, which are never run.");
  flags.toggle("still-clock", still_clock,
               "Let time pass only through /fake/advance, and not with the real clock too.");
  if (const auto status = usage.parse(std::move(flags), argc, argv)) return *status;
  if (address.empty()) return usage.report("--listen is required, such as --listen 127.0.0.1:18500");
  if (!upstreams.empty()) options.upstream = upstreams.front();
  options.pace = still_clock ? ManualClock::Pace::still : ManualClock::Pace::real;
  return serve_until_signalled(options, address);
}

}  // namespace
}  // namespace consul_sync::mocks

int main(int argc, char** argv) try {
  return consul_sync::mocks::run_fake_agent(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "consul-sync-fake-agent: %s\n", error.what());
  return 1;
}
