#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace consul_sync {

/// Writes each byte as an escape such as `%2F`, unless `stays` accepts it.
std::string percent_encoded(std::string_view bytes, const std::function<bool(char)>& stays);

/// Returns nothing if a `%` is not followed by two hexadecimal digits.
std::optional<std::string> percent_decoded(std::string_view text);

std::string to_base64(std::string_view bytes);

/// Returns nothing unless the text is padded base64 with no spaces.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace consul_sync
