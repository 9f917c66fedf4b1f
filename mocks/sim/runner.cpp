#include "sim/runner.h"

#include <exception>
#include <functional>
#include <utility>

namespace consul_sync::mocks {
namespace {

// An exception from inside the product is a failure too.
std::optional<Failure> run_steps(const step::UseAgent& agent, std::size_t count, Statistics& statistics,
                                 const Trace& trace,
                                 const std::function<Step(Simulation&, std::size_t)>& step_at) {
  Simulation simulation{agent, statistics, trace};
  Scenario taken;
  taken.reserve(count);
  try {
    while (taken.size() < count) simulation.take(taken.emplace_back(step_at(simulation, taken.size())));
  } catch (const std::exception& error) {
    return Failure{std::move(taken), error.what()};
  }
  return {};
}

}  // namespace

std::optional<Failure> run_scenario(const Scenario& scenario, const Trace& trace) {
  const auto* choice = scenario.empty() ? nullptr : std::get_if<step::UseAgent>(&scenario.front().action);
  Statistics unused;
  return run_steps(choice != nullptr ? *choice : step::UseAgent{}, scenario.size(), unused, trace,
                   [&](Simulation&, std::size_t index) { return scenario[index]; });
}

std::optional<Failure> simulate(std::uint64_t seed, std::size_t steps, Statistics& statistics, Roles roles) {
  Generator generator{seed, roles};
  return run_steps(generator.agent(), steps + 3, statistics, {},
                   [&](Simulation& simulation, std::size_t index) {
                     if (index == 0) return Step{generator.agent()};
                     if (index <= steps) return generator.next(simulation);
                     return index == steps + 1 ? generator.last_fault() : Step{step::Converge{}};
                   });
}

Failure shrink(Failure failure) {
  const auto try_without = [&](std::size_t first, std::size_t count) {
    auto fewer = failure.steps;
    const auto from = fewer.begin() + static_cast<std::ptrdiff_t>(first);
    fewer.erase(from, from + static_cast<std::ptrdiff_t>(count));
    auto again = run_scenario(fewer);
    const bool same = again && again->message == failure.message;
    if (same) failure = std::move(*again);
    return same;
  };
  for (const std::size_t count : {32, 16, 8, 4, 2, 1, 3, 2, 1, 1}) {
    for (std::size_t first = 0; first + count < failure.steps.size();) {
      if (!try_without(first, count)) first += count > 3 ? count : 1;
    }
  }
  return failure;
}

}  // namespace consul_sync::mocks
