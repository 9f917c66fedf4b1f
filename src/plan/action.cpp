#include "plan/action.h"

#include <fmt/format.h>

#include "model/describe.h"

namespace consul_sync {

const Service& service_of(const Action& action) {
  return std::visit([](const auto& alternative) -> const Service& { return alternative.service; }, action);
}

Error failure_to(std::string_view verb, const Service& service, Error error) {
  error.message = fmt::format("cannot {} {}: {}", verb, describe(service), error.message);
  return error;
}

}  // namespace consul_sync
