#pragma once

#include <functional>
#include <optional>

#include "cli/console.h"
#include "cli/declared.h"
#include "status/survey.h"
#include "status/writers.h"

namespace consul_sync::cli {

/// Declares `--wait`.
void declare_wait(Flags& flags, std::optional<Duration>& wait);

/// The query for the services that the inputs declare. It points into `declared`.
status::Query query_for(const Declared& declared);

/// Calls `status::survey_until_passing`, and shows its progress on a terminal.
Result<status::Survey> survey_with_progress(const std::function<Result<status::Survey>()>& look,
                                            Duration limit, Console& console);

/// Fails if the wait ran out. The message names the services that are not passing, with the causes.
Result<> require_passing(const status::Survey& survey, Duration waited);

/// Waits for the declared services, and fails as `require_passing` does.
Result<> wait_until_serving(Target& target, const Declared& declared, Duration limit, Console& console);

/// Warns of each owner that has no writer, because no one then updates its services' checks.
void warn_of_missing_writers(std::span<const status::Writer> writers, Console& console);

}  // namespace consul_sync::cli
