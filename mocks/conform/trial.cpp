#include "conform/trial.h"

#include <algorithm>
#include <chrono>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/duration.h"
#include "base/host_port.h"
#include "base/text.h"

namespace consul_sync::mocks::conform {
namespace {

using namespace std::chrono_literals;

constexpr Duration tick_length = 50ms;
// Once the registrar's processes have ended, only the agent's probes can still change anything.
constexpr Duration time_for_probes = 5s;
constexpr std::size_t output_lines_shown = 15;
// A fault that counts its strikes shows whether it has struck.
constexpr int endless_strikes = 100'000'000;

TimePoint real_time() { return TimePoint::clock::now(); }

std::vector<std::string> last_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line);) lines.push_back(printable(line.substr(0, 400)));
  if (lines.size() > output_lines_shown) lines.erase(lines.begin(), lines.end() - output_lines_shown);
  return lines;
}

/// A report on a TTL check is no such change, and neither is the use of a key or a session.
bool changes_a_registration(Operation operation) {
  return operation == Operation::register_service || operation == Operation::deregister_service ||
         operation == Operation::register_check || operation == Operation::deregister_check;
}

}  // namespace

Outcome Trial::play(const Setting& setting, const Steps& steps) {
  try {
    return Trial{setting}.outcome_of(steps);
  } catch (const std::exception& problem) {
    return {Verdict::inconclusive, "the scenario can be set up", problem.what()};
  }
}

Trial::Trial(const Setting& setting)
    : settings_(setting.settings),
      interrupted_(setting.interrupted),
      declaration_{setting.baseline},
      agent_(settings_, setting.upstream, [this] { observe(); }),
      registrar_(agent_.address()) {
  if (settings_.fixed) return;
  add("db");
  add("web");
}

Outcome Trial::outcome_of(const Steps& steps) {
  Outcome outcome;
  try {
    steps(*this);
    tick();
  } catch (const Decided& decided) {
    outcome = decided.outcome;
  } catch (const std::exception& problem) {
    outcome = {Verdict::inconclusive, "the scenario can be played", problem.what()};
  }
  {
    const std::scoped_lock lock{mutex_};
    is_over_ = true;
  }
  outcome.took = real_time() - started_;
  if (outcome.verdict == Verdict::fail || outcome.verdict == Verdict::inconclusive) {
    if (const auto lack = agent_.not_modelled()) {
      outcome.verdict = Verdict::inconclusive;
      outcome.found += fmt::format("; but {}, so try --upstream", *lack);
    }
    outcome.timeline = timeline_of(started_, notes_, agent_.fake().requests());
    outcome.output = last_lines(registrar_.output_since(0));
  }
  agent_.fake().clear_faults();
  return outcome;
}

Wanted& Trial::service(const std::string& name) {
  const auto found = std::ranges::find(declaration_.services, name, &Wanted::name);
  if (found == declaration_.services.end()) throw std::logic_error{name + " is not declared"};
  return *found;
}

Wanted& Trial::add(const std::string& name) {
  const Wanted wanted{name, "127.0.0.1", applications_.emplace_back().port(), {"v1"}, {{"team", "shop"}}};
  return *declaration_.services.insert(declaration_.services.begin(), wanted);
}

void Trial::drop(const std::string& name) {
  std::erase_if(declaration_.services, [&](const Wanted& wanted) { return wanted.name == name; });
  declaration_.dropped.insert(name);
}

void Trial::move(const std::string& name) {
  make_sick(name);
  service(name).port = applications_.emplace_back().port();
  service(name).must_pass = true;
}

void Trial::make_sick(const std::string& name) {
  auto& wanted = service(name);
  wanted.must_pass = false;
  std::ranges::find(applications_, *wanted.port, &Application::port)->fall_sick();
  agent_.fake().set_probe_result(host_and_port(*wanted.address, *wanted.port), Health::critical);
  for (std::size_t i = 0; i < wanted.checks; ++i)
    agent_.fake().set_probe_result(wanted.check_url(i), Health::critical);
  event(fmt::format("checks of port {} fail from now on", *wanted.port));
}

void Trial::start() {
  write_declaration();
  if (!settings_.run.empty()) {
    event("the --run command starts");
    registrar_.start(RegistrarUnderTest::Role::run, settings_.run);
  }
  run_declare_command();
}

void Trial::set_up() {
  start();
  await_declared();
}

void Trial::declare() {
  write_declaration();
  run_declare_command();
}

void Trial::declare_half_a_file() {
  await_declare_command();
  const auto text = declaration_.as_file();
  event("the definition file is cut off in the middle");
  registrar_.write_declaration(text.substr(0, text.size() / 2));
  run_declare_command();
}

void Trial::await_declare_command() {
  await(Verdict::inconclusive, "the --declare command ends", {},
        [this] { return registrar_.is_declaring() ? Objection{"it is still running"} : Objection{}; });
}

void Trial::write_declaration() {
  await_declare_command();
  if (settings_.fixed) return registrar_.write_declaration(Declaration{}.as_file());
  event("declared: " + declaration_.summary());
  registrar_.write_declaration(declaration_.as_file());
}

void Trial::run_declare_command() {
  if (settings_.declare.empty()) return;
  event("the --declare command starts");
  registrar_.start(RegistrarUnderTest::Role::declare, settings_.declare);
}

void Trial::kill_registrar() {
  event("the registrar gets SIGKILL");
  registrar_.kill_all();
}

void Trial::inject(Fault fault) {
  if (fault.times == Fault::until_cleared) fault.times = endless_strikes;
  const std::scoped_lock lock{mutex_};
  strikes_injected_ += fault.times;
  agent_.fake().inject(std::move(fault));
}

int Trial::strikes_left() {
  int left = 0;
  for (const auto& fault : agent_.fake().faults()) left += fault.times;
  return left;
}

void Trial::await_fault() {
  await(Verdict::inconclusive, "the registrar sends a request that meets the fault", {}, [this] {
    const std::scoped_lock lock{mutex_};
    return output_before_fault_ ? Objection{} : Objection{"it sent none, so the fault never struck"};
  });
  last_event_ = real_time();
}

void Trial::clear_faults() {
  event("the fault ends");
  agent_.fake().clear_faults();
}

void Trial::wipe_agent() {
  event("the agent restarts with no data");
  agent_.wipe();
}

Instance Trial::instance(const std::string& name) {
  const auto found = agent_.view().named(name);
  if (found.empty())
    throw Decided{Verdict::inconclusive, printable(name) + " is still registered", "it is not"};
  return found.front();
}

void Trial::delete_service(const std::string& name) {
  const auto id = instance(name).service.id;
  event("someone deregisters " + in_quotes(id.str()));
  agent_.remove(id);
}

void Trial::delete_checks(const std::string& name) {
  const auto checks = instance(name).checks;
  if (checks.empty()) throw Decided{Verdict::skipped, "", printable(name) + " has no check"};
  for (const auto& check : checks) {
    event("someone deregisters the check " + in_quotes(check.id.str()));
    agent_.remove(check.id);
  }
}

void Trial::start_maintenance(const std::string& name) {
  const auto id = instance(name).service.id;
  event("an operator turns on maintenance mode for " + in_quotes(id.str()));
  agent_.start_maintenance(id);
  service(name).must_pass = false;
}

void Trial::add_foreign_check(const std::string& name, const CheckId& id) {
  event(fmt::format("another tool adds the check {} to {}", in_quotes(id.str()), name));
  agent_.add_check(instance(name).service.id, id);
}

void Trial::add_neighbour(const ServiceId& id, const std::string& name) {
  event(fmt::format("someone else registers {} with the ID {}", name, in_quotes(id.str())));
  agent_.add_neighbour(id, name);
  // If the registrar has removed it already, the claim is about what was registered, and is false at once.
  Instance neighbour;
  neighbour.service.id = id;
  for (const auto& listed : agent_.view().neighbours) {
    if (listed.service.id == id) neighbour = listed;
  }
  keep(is_untouched(neighbour));
}

void Trial::deliver_lost_registration() {
  event("the lost registration reaches the agent after all");
  agent_.deliver_unanswered_registration();
}

void Trial::expect(const Claim& claim) {
  await(Verdict::fail, claim.text, settings_.settling_time(), [&] { return claim.test(agent_.view()); });
}

void Trial::await_declared() {
  const auto claim = as_declared(declaration_);
  await(Verdict::inconclusive, "as the set-up, " + claim.text, 1s, [&] { return claim.test(agent_.view()); });
}

void Trial::keep(Claim claim) {
  const std::scoped_lock lock{mutex_};
  kept_.push_back(std::move(claim));
}

void Trial::watch() {
  while (!is_overdue()) tick();
}

void Trial::pause(Duration duration) {
  for (const auto end = real_time() + duration; real_time() < end;) tick();
}

void Trial::expect_no_writes() {
  pause(settings_.settling_time());
  event("nothing changes from now on");
  while (!is_overdue()) {
    pause(10 * tick_length);
    for (const auto& request : agent_.fake().requests()) {
      if (request.at > last_event_ && changes_a_registration(request.operation)) {
        throw Decided{Verdict::fail, "no registration is written while nothing changes",
                      printable(fmt::format("the registrar sent {} {}", request.method, request.path))};
      }
    }
  }
}

void Trial::expect_complaint() {
  static const RE2 complaint{
      R"((?i)\b403\b|injected fault|denied|forbidden|refus|reject|fail|error|cannot|could not|unable)",
      RE2::Latin1};
  await(Verdict::fail, "the registrar prints an error, or exits with a status other than 0", {}, [this] {
    const std::scoped_lock lock{mutex_};
    const auto said = registrar_.output_since(output_before_fault_.value());
    if (registrar_.has_failed() || RE2::PartialMatch(said, complaint)) return Objection{};
    return Objection{said.empty() ? "it printed nothing after the refusal"
                                  : "nothing that it printed speaks of an error"};
  });
}

View Trial::await_steady_state(Duration quiet) {
  View view;
  std::string former;
  await(
      Verdict::inconclusive, "with no fault, the registrar registers something and leaves it so", quiet, [&] {
        view = agent_.view();
        std::string state;
        for (const auto& each : view.instances)
          state += fmt::format("{} {} {}\n", each.service.id.str(), each.checks.size(), each.is_passing());
        if (state.empty()) return Objection{"nothing is registered"};
        return std::exchange(former, state) == state ? Objection{} : Objection{"the services keep changing"};
      });
  return view;
}

void Trial::event(std::string text) {
  note(std::move(text));
  last_event_ = last_alive_ = notes_.back().at;
}

void Trial::note(std::string text) { notes_.push_back({real_time(), std::move(text)}); }

void Trial::tick() {
  if (!http::pause(tick_length, interrupted_))
    throw Decided{Verdict::inconclusive, "the scenario ends", "it was interrupted"};
  for (auto& end : registrar_.collect()) note(std::move(end));
  // A --run command that exits with 0 may have left a daemon, in a process group of its own.
  if (registrar_.has_processes() || (!settings_.run.empty() && !registrar_.has_failed()))
    last_alive_ = real_time();
  observe();
  const std::scoped_lock lock{mutex_};
  if (broken_) throw Decided{*broken_};
}

void Trial::observe() {
  const std::scoped_lock lock{mutex_};
  if (is_over_ || broken_) return;
  try {
    if (!output_before_fault_ && strikes_left() < strikes_injected_)
      output_before_fault_ = registrar_.output_size();
    if (kept_.empty()) return;
    const auto view = agent_.view();
    for (const auto& claim : kept_) {
      if (const auto objection = claim.test(view); objection && !broken_) {
        const std::chrono::duration<double> at = real_time() - started_;
        broken_.emplace(Verdict::fail, "at every moment, " + claim.text,
                        fmt::format("at {:.2f}s, {}", at.count(), *objection));
      }
    }
  } catch (const std::exception& problem) {
    broken_.emplace(Verdict::inconclusive, "the agent can be read", problem.what());
  }
}

bool Trial::is_overdue() const {
  return real_time() > std::min(after(last_event_, settings_.bound), last_alive_ + time_for_probes);
}

void Trial::await(Verdict otherwise, const std::string& expected, Duration lasting,
                  const std::function<Objection()>& test) {
  for (auto last_objection = real_time();; tick()) {
    // The time is read first, so that a stall of this process is never held against the registrar.
    const bool was_overdue = is_overdue();
    const auto objection = test();
    if (!objection && real_time() - last_objection >= lasting) return;
    if (!objection) continue;
    if (was_overdue) {
      throw Decided{otherwise, fmt::format("within {}, {}", format_duration(settings_.bound), expected),
                    *objection};
    }
    last_objection = real_time();
  }
}

}  // namespace consul_sync::mocks::conform
