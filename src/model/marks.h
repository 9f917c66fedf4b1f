#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "consul_sync/workload.h"

// Marks are how a later run knows its own work, since Consul is the only store. They are a stored format.

namespace consul_sync::marks {

inline constexpr std::string_view reserved_prefix = "sync-";
inline constexpr auto source_key = "external-source";
inline constexpr auto source = "consul-sync";
inline constexpr auto owner_key = "sync-owner";
/// A hash of all that was declared, because the agent never returns a check's definition.
inline constexpr auto digest_key = "sync-digest";
/// With tag override, a hash of the declared tags: it tells our edit of the tags from another tool's.
inline constexpr auto tags_key = "sync-tags";
/// Ends the notes of a check of ours whose ID is not hashed.
inline constexpr std::string_view check_note = "[consul-sync]";

/// Consul allows 64. The rest are kept for marks, today's and later ones.
inline constexpr std::size_t max_user_meta_pairs = 56;
inline constexpr std::size_t max_value_bytes = 512;

/// The value of a mark, or "".
std::string_view value_of(const Service& service, const char* key);

std::optional<Owner> owner_of(const Service& service);

bool is_mark(std::string_view meta_key);

/// Whether consul-sync made this check. It is ours if its service is.
bool is_marked(const CheckState& check);

}  // namespace consul_sync::marks
