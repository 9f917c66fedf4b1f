#include "plan/action.h"

#include <fmt/format.h>

#include "model/describe.h"

namespace consul_sync {

const Service& service_of(const Action& action) {
  return std::visit([](const auto& alternative) -> const Service& { return alternative.service; }, action);
}

std::span<const CheckReset> resets_of(const Action& action) {
  if (const auto* update = std::get_if<Update>(&action)) return update->resets;
  const auto* registration = std::get_if<Register>(&action);
  return registration != nullptr ? registration->resets : std::span<const CheckReset>{};
}

Error failure_to(std::string_view verb, const Service& service, Error error) {
  error.message = fmt::format("cannot {} {}: {}", verb, describe(service), error.message);
  return error;
}

}  // namespace consul_sync
