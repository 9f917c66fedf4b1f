#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "agent/words.h"
#include "base/host_port.h"
#include "cli/flags.h"

// For the flags that say which agent a program of the harness stands for.

namespace consul_sync::mocks {

/// Declares a flag whose value is one of an enumeration's words.
template <class Enum>
void word_option(cli::Flags& flags, std::string name, std::string value, Enum& into, std::string_view help) {
  const auto choices = fmt::format("one of: {}", fmt::join(words_of(into), ", "));
  const auto read = [&into, choices](const std::string& word) -> Result<> {
    const auto parsed = parse_word<Enum>(word);
    if (!parsed) return cli::expecting(choices);
    into = *parsed;
    return {};
  };
  flags.option(std::move(name), std::move(value), read,
               fmt::format("{}; {}. The default is {}.", help, choices, word_for(into)));
}

/// Adds a real agent's address to the list, as `host:port`.
inline cli::Reader upstream_into(std::vector<std::string>& addresses) {
  return [&addresses](std::string_view text) -> Result<> {
    constexpr std::string_view scheme = "http://";
    if (text.starts_with(scheme)) text.remove_prefix(scheme.size());
    if (text.ends_with('/')) text.remove_suffix(1);
    const auto at = parse_host_port(text);
    if (!at || !at->port || !is_reachable_host(at->host))
      return cli::expecting("HOST:PORT of an agent's plain HTTP, such as 127.0.0.1:8500");
    addresses.push_back(host_and_port(at->host, *at->port));
    return {};
  };
}

}  // namespace consul_sync::mocks
