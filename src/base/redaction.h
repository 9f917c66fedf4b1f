#pragma once

#include <string>
#include <string_view>
#include <vector>

// The one place that hides credentials in text for people: plans, errors, logs and checks' output.

namespace consul_sync {

/// Makes `redacted` hide this value from now on, in every thread. A value of a few characters is ignored,
/// because it also occurs inside ordinary words, where the masks would show what it is.
void add_secret(std::string_view value);

/// Returns the login and the query of each URL or path in the text.
std::vector<std::string_view> url_credentials_in(std::string_view text);

/// Replaces those parts with `[redacted]`.
std::string with_urls_redacted(std::string_view text);

/// Replaces those parts, and each value that was given to `add_secret`.
std::string redacted(std::string_view text);

}  // namespace consul_sync
