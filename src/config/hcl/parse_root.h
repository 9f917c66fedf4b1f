#pragma once

#include <memory>
#include <utility>

#include "config/hcl/arena.h"
#include "config/hcl/diagnostic.h"
#include "config/hcl/failure.h"
#include "config/hcl/scanner.h"

namespace consul_sync::hcl {

/// Runs `parse(scanner, arena)` over a source, and makes a document of the root that it returns.
template <class Parsed, class Parse>
Outcome<Parsed> parse_root(const SourcePtr& source, Parse parse) {
  try {
    auto arena = std::make_shared<Arena>(source);
    Scanner scanner{*source};
    const auto root = parse(scanner, *arena);
    return Parsed{root, std::move(arena)};
  } catch (const Failure& failure) {
    return tl::unexpected{error(failure.range, failure.message, failure.hint)};
  }
}

}  // namespace consul_sync::hcl
