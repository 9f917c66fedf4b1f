#pragma once

#include <string_view>

// Whoever may read a service can read its meta, so text that may be a credential is kept out of it.

namespace consul_sync::container {

/// Whether a key, in lowercase, is named as a password, token or key would be.
bool is_name_of_credential(std::string_view key);

/// Whether a value has the form of a credential, or of a URL, connection string or document that holds one.
bool looks_like_credential(std::string_view value);

}  // namespace consul_sync::container
