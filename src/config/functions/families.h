#pragma once

#include <string>
#include <string_view>

#include "config/hcl/function.h"

/// The implementations of the functions listed in functions.cpp. Related functions share a file.
namespace consul_sync::functions {

using hcl::Call;
using hcl::Kind;
using hcl::Number;
using hcl::Type;
using hcl::Value;

using Implementation = Value(Call&);

// collections.cpp
Implementation chunklist, coalescelist, compact, concat, contains, distinct, element, flatten, index, length,
    range, slice, sort;
// maps.cpp
Implementation keys, lookup, merge, values, zipmap;
// sets.cpp
Implementation setintersection, setproduct, setunion;
// strings.cpp
Implementation chomp, indent, join, lower, replace, reverse, split, strlen, substr, title, trim, trimprefix,
    trimspace, trimsuffix, upper;
// patterns.cpp
Implementation regex_replace;
// format.cpp
Implementation format, formatlist;
// numbers.cpp
Implementation abs, ceil, floor, log, max, min, parseint, pow, signum;
// encodings.cpp
Implementation base64decode, base64encode, csvdecode, jsondecode, jsonencode, urlencode;
// hashes.cpp
Implementation md5, sha1, sha256, sha512, uuidv5;
// networks.cpp
Implementation cidrhost, cidrnetmask, cidrsubnet, cidrsubnets;
// times.cpp
Implementation formatdate, timeadd;
// files.cpp
Implementation abspath, basename, dirname, file, filebase64, fileexists, fileset, pathexpand;
// control.cpp
Implementation can, coalesce, convert, try_each;

/// Like `hcl::to_json`, but charges the budget and fails on infinity.
std::string json_text(Call& call, const Value& value);
/// Makes a string value from `bytes`, or fails if they are not UTF-8. `what` names them in the message.
Value checked_text(Call& call, std::string bytes, std::string_view what);

}  // namespace consul_sync::functions
