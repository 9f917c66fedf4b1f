#include "config/functions/functions.h"

#include <algorithm>
#include <array>

#include "config/functions/families.h"

namespace consul_sync::functions {
namespace {

Value unsupported(Call& call) {
  call.fail_uncatchably("this function is not supported",
                        "compute the value beforehand, and pass it in as a variable");
}

Value nondeterministic(Call& call) {
  call.fail_uncatchably("this function is not supported, because its result would change on every pass",
                        "compute the value once, and pass it in as a variable");
}

constexpr auto many = hcl::Function::many;
constexpr auto kept = hcl::Function::Items::kept;
constexpr auto read_whole = hcl::Function::Arguments::read_whole;
constexpr auto read_in_part = hcl::Function::Arguments::read_in_part;
constexpr auto unevaluated = hcl::Function::Arguments::unevaluated;

// Each row has the name, the minimum and maximum number of arguments, and the implementation.
constexpr auto nomad_functions = std::to_array<hcl::Function>({
    {"abs", 1, 1, abs},
    {"abspath", 1, 1, abspath},
    {"base64decode", 1, 1, base64decode},
    {"base64encode", 1, 1, base64encode},
    {"basename", 1, 1, basename},
    {"bcrypt", 0, many, nondeterministic, unevaluated},
    {"can", 1, 1, can, unevaluated},
    {"ceil", 1, 1, ceil},
    {"chomp", 1, 1, chomp},
    {"chunklist", 2, 2, chunklist},
    {"cidrhost", 2, 2, cidrhost},
    {"cidrnetmask", 1, 1, cidrnetmask},
    {"cidrsubnet", 3, 3, cidrsubnet},
    {"cidrsubnets", 1, many, cidrsubnets},
    {"coalesce", 1, many, coalesce, read_whole, kept},
    {"coalescelist", 1, many, coalescelist, read_in_part, kept},
    {"compact", 1, 1, compact},
    {"concat", 1, many, concat, read_whole, kept},
    {"contains", 2, 2, contains, read_in_part},
    {"convert", 2, 2, convert, unevaluated},
    {"csvdecode", 1, 1, csvdecode},
    {"dirname", 1, 1, dirname},
    {"distinct", 1, 1, distinct},
    {"element", 2, 2, element, read_in_part, kept},
    {"file", 1, 1, file},
    {"filebase64", 1, 1, filebase64},
    {"fileexists", 1, 1, fileexists},
    {"fileset", 2, 2, fileset},
    {"flatten", 1, 1, flatten, read_whole, kept},
    {"floor", 1, 1, floor},
    {"format", 1, many, format},
    {"formatdate", 2, 2, formatdate},
    {"formatlist", 1, many, formatlist},
    {"indent", 2, 2, indent},
    {"index", 2, 2, index, read_in_part},
    {"join", 2, many, join},
    {"jsondecode", 1, 1, jsondecode},
    {"jsonencode", 1, 1, jsonencode},
    {"keys", 1, 1, keys, read_whole, kept},
    {"length", 1, 1, length, read_in_part, kept},
    {"log", 2, 2, log},
    {"lookup", 3, 3, lookup, read_in_part, kept},
    {"lower", 1, 1, lower},
    {"max", 1, many, max},
    {"md5", 1, 1, md5},
    {"merge", 0, many, merge, read_whole, kept},
    {"min", 1, many, min},
    {"parseint", 2, 2, parseint},
    {"pathexpand", 1, 1, pathexpand},
    {"pow", 2, 2, pow},
    {"range", 1, 3, range},
    {"regex_replace", 3, 3, regex_replace},
    {"replace", 3, 3, replace},
    {"reverse", 1, 1, reverse},
    {"rsadecrypt", 0, many, unsupported, unevaluated},
    {"setintersection", 1, many, setintersection},
    {"setproduct", 2, many, setproduct, read_whole, kept},
    {"setunion", 1, many, setunion},
    {"sha1", 1, 1, sha1},
    {"sha256", 1, 1, sha256},
    {"sha512", 1, 1, sha512},
    {"signum", 1, 1, signum},
    {"slice", 3, 3, slice, read_in_part, kept},
    {"sort", 1, 1, sort},
    {"split", 2, 2, split},
    {"strlen", 1, 1, strlen},
    {"strrev", 1, 1, reverse},
    {"substr", 3, 3, substr},
    {"timeadd", 2, 2, timeadd},
    {"title", 1, 1, title},
    {"trim", 2, 2, trim},
    {"trimprefix", 2, 2, trimprefix},
    {"trimspace", 1, 1, trimspace},
    {"trimsuffix", 2, 2, trimsuffix},
    {"try", 1, many, try_each, unevaluated},
    {"upper", 1, 1, upper},
    {"urlencode", 1, 1, urlencode},
    {"uuidv4", 0, many, nondeterministic, unevaluated},
    {"uuidv5", 2, 2, uuidv5},
    {"values", 1, 1, values, read_whole, kept},
    {"yamldecode", 0, many, unsupported, unevaluated},
    {"yamlencode", 0, many, unsupported, unevaluated},
    {"zipmap", 2, 2, zipmap},
});
static_assert(std::ranges::is_sorted(nomad_functions, {}, &hcl::Function::name));

}  // namespace

const hcl::FunctionTable* nomad() {
  static constexpr hcl::FunctionTable table{nomad_functions};
  return &table;
}

}  // namespace consul_sync::functions
