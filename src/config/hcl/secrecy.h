#pragma once

#include <cstdint>

namespace consul_sync::hcl {

/// How much care a value needs because of where it came from. A value that is computed from others needs as
/// much as any of them. A value that they only choose, as a condition or an index does, keeps its own.
enum class Secrecy : std::uint8_t {
  none,
  from_file,  ///< It is hidden where a credential goes, and may be published anywhere else.
  sensitive,  ///< It comes from a variable with `sensitive = true`.
};

}  // namespace consul_sync::hcl
