#include "base/signal_names.h"

#include <csignal>
#include <cstring>

#include <fmt/format.h>

#include "base/scanning.h"
#include "base/text.h"

namespace consul_sync {

std::string signal_name(int number) {
  const char* name = sigabbrev_np(number);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", number);
}

std::optional<int> signal_named(std::string_view name) {
  const auto lowered = lowercase(name);
  // The C library knows these two as SIGPOLL and SIGABRT.
  if (lowered == "sigio") return SIGIO;
  if (lowered == "sigiot") return SIGIOT;
  for (int number = 1; number < NSIG; ++number) {
    const char* abbreviation = sigabbrev_np(number);
    if (abbreviation != nullptr && lowered == "sig" + lowercase(abbreviation)) return number;
  }
  return {};
}

std::optional<int> parse_signal(std::string_view text) {
  if (const auto number = parse_number<int>(text)) return number;
  auto name = lowercase(text);
  if (!name.starts_with("sig")) name.insert(0, "sig");
  for (int offset = 0; offset <= SIGRTMAX - SIGRTMIN; ++offset) {
    if (name == (offset == 0 ? "sigrtmin" : fmt::format("sigrtmin+{}", offset))) return SIGRTMIN + offset;
    if (name == (offset == 0 ? "sigrtmax" : fmt::format("sigrtmax-{}", offset))) return SIGRTMAX - offset;
  }
  return signal_named(name);
}

}  // namespace consul_sync
