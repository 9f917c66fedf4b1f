#include "consul_sync/mocks/fake_agent.h"

#include <csignal>
#include <cstdio>
#include <exception>
#include <string>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "agent/words.h"
#include "consul_sync/mocks/fake_server.h"

namespace consul_sync::mocks {
namespace {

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
    return server.error().kind == Error::Kind::invalid ? 3 : 1;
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
  app.footer(
      "Example:\n  consul-sync-fake-agent --listen 127.0.0.1:18500 &\n"
      R"(  curl -X PUT 127.0.0.1:18500/fake/faults -d '{"kind": "status", "status": 500, "times": 3}')");
  app.add_option("--listen", address, "Where to listen; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->required();
  add_word_option(app, "--profile", options.profile, "Which Consul to behave as");
  add_word_option(app, "--probe-result", options.probe_result,
                  "What probes find; the fake connects to nothing");
  app.add_option("--node", node, "The node's name")->capture_default_str();
  app.add_option("--management-token", token,
                 "Turns ACLs on, denying by default; this token may do anything");
  app.add_flag("--enable-script-checks", options.script_checks, "Accept script checks, which are never run");
  app.add_flag_callback(
      "--still-clock", [&] { options.pace = ManualClock::Pace::still; },
      "Time passes only through /fake/advance");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 3;
  }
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
