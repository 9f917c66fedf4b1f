#pragma once

#include <functional>
#include <string>

#include "config/input/input.h"

namespace consul_sync::source::serve {

struct Settings {
  input::Options options{};  ///< How services and jobs are read. A request adds its allocation.
  /// Refuses or completes what a request declares.
  std::function<Result<>(input::Loaded&)> prepare{};
  /// Returns the message with advice on how the user applies the remedy.
  std::function<std::string(std::string message, Remedy)> with_advice{};
};

}  // namespace consul_sync::source::serve
