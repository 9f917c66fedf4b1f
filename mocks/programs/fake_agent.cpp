#include "consul_sync/mocks/fake_agent.h"

#include <csignal>
#include <cstdio>
#include <exception>
#include <string>

#include <fmt/format.h>

#include "agent/words.h"
#include "consul_sync/mocks/fake_server.h"
#include "front/routes.h"
#include "programs/command_line.h"

namespace consul_sync::mocks {
namespace {

constexpr auto fake_agent_reference =
    R"(Consul's routes, each with its operation. After a last slash comes an ID or a name.
{}
The catalog's and health routes block on ?index, and /v1/agent/service/ on ?hash. A blocking query's
operation is watch, and an unknown path's is other.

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
a service's ID or name, or a check's ID. "operations" limits it to reads, writes or any of those above.)";

template <class Enum>
void add_word_option(CLI::App& app, const std::string& flag, Enum& into, const std::string& help) {
  const auto read = [flag, &into](const std::string& word) {
    const auto value = parse_word<Enum>(word);
    if (!value) throw CLI::ValidationError{flag, value.error().message};
    into = *value;
  };
  app.add_option_function<std::string>(flag, read, help)
      ->type_name(fmt::format("{}", fmt::join(words_of(into), "|")))
      ->default_str(std::string{word_for(into)});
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
    return server.error().kind == Error::Kind::invalid ? bad_usage : 1;
  }
  fmt::print("{}\n", server->address());
  std::fflush(stdout);
  int received = 0;
  return sigwait(&endings, &received);
}

int run_fake_agent(int argc, char** argv) {
  FakeOptions options{.pace = ManualClock::Pace::real};
  std::string address;
  std::string node = options.node.str();
  std::string token;

  CLI::App app{"A fake Consul agent for testing registrars. It prints its address once it is listening.",
               "consul-sync-fake-agent"};
  app.footer(fmt::format(fake_agent_reference, describe_consul_routes(), describe_control_routes()));
  app.add_option("--listen", address, "Where to listen; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->required();
  add_word_option(app, "--profile", options.profile, "Which Consul to behave as");
  add_word_option(app, "--probe-result", options.probe_result,
                  "What a probe finds at a target that has been given no result");
  app.add_option("--node", node, "The node's name")->capture_default_str();
  app.add_option("--management-token", token,
                 "Turns ACLs on, denying by default; this token may do anything");
  app.add_flag("--enable-script-checks", options.script_checks, "Accept script checks, which are never run");
  app.add_flag_callback(
      "--still-clock", [&] { options.pace = ManualClock::Pace::still; },
      "Time passes only through /fake/advance, and not with the real clock too");
  if (const auto status = parse_command_line(app, argc, argv)) return *status;
  options.node = node;
  options.management_token = Secret{token};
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
