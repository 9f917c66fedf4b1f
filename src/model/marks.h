#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "consul_sync/workload.h"

// A mark is a meta key or a note that consul-sync adds to what it registers. Consul is the only store, so a
// later process recognises its services by these marks. They are a stored format: never change their meaning.

namespace consul_sync::marks {

inline constexpr std::string_view reserved_prefix = "sync-";
inline constexpr auto source_key = "external-source";
inline constexpr auto source = "consul-sync";
inline constexpr auto owner_key = "sync-owner";
/// A hash of the whole declaration. The agent never returns a check's settings, so this shows an edit of
/// them.
inline constexpr auto digest_key = "sync-digest";
/// With tag override, a hash of the declared tags. It tells our edit of the tags from another tool's.
inline constexpr auto tags_key = "sync-tags";
/// Ends the notes of a check of ours whose ID is not hashed.
inline constexpr std::string_view check_note = "[consul-sync]";

/// Ends the notes of a lease that does not have its service reaped.
inline constexpr std::string_view unreaped_note = "It removes no service during maintenance mode.";
/// The workload's `source`: the name of the file or container that declares the service. It is no part of the
/// digest.
inline constexpr auto input_key = "sync-source";

// The process marks describe the process that registered the service. They are no part of the digest.

/// The length of the service's lease, such as `15s`.
inline constexpr auto lease_key = "sync-lease";
/// Present if a script check of the service is run by consul-sync and not by the agent.
inline constexpr auto scripts_key = "sync-scripts";
/// The process's `SyncOptions::instance`.
inline constexpr auto instance_key = "sync-instance";

/// Each role of a service that has a lease, and whether the service holds it: `primary=yes,replica=no`.
inline constexpr auto roles_key = "sync-roles";

inline constexpr std::size_t max_meta_pairs = 64;
/// The rest are reserved for marks.
inline constexpr std::size_t max_user_meta_pairs = 56;
inline constexpr std::size_t max_value_bytes = 512;

/// Returns the value of a mark, or "" if the service lacks it.
std::string_view value_of(const Service& service, const char* key);

std::optional<Owner> owner_of(const Service& service);
/// A node that consul-sync has created has the source mark and the owner mark too.
std::optional<Owner> owner_of(const ExternalNode& node);

/// With tag override, whether the two services were declared with the same tags.
bool same_declared_tags(const Service& a, const Service& b);

bool is_mark(std::string_view meta_key);

/// Whether consul-sync made this check. Such a check is ours if its service is ours.
bool is_marked(const CheckState& check);

/// Whether `wanted` has a process mark or a source that `registered` lacks, or has with another value.
bool lacks_marks_of(const Service& registered, const Service& wanted);

/// Returns an instance mark that says when its process started. `unique` is text that no other process has.
std::string instance_mark(std::chrono::microseconds started_at, std::string_view unique);
/// Returns that time, unless the mark has another form.
std::optional<std::chrono::microseconds> start_of_instance(std::string_view mark);

// An agent can store a service's marks and then refuse its checks. A registration that may end that way
// carries an unconfirmed digest. That digest equals no declaration's, so any process writes the service
// again.

/// Makes the digests of the service and its sidecar unconfirmed.
void make_unconfirmed(Service& service);
bool is_unconfirmed(const Service& registered);

/// Whether the two services come from the same declaration, whether or not its registration was confirmed.
bool same_declaration(const Service& a, const Service& b);

}  // namespace consul_sync::marks
