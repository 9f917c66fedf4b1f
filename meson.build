project(
  'consul-sync', 'cpp',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'cpp_std=c++20', 'warning_level=2', 'optimization=2', 'debug=false', 'pkgconfig.relocatable=true',
    # Parsing the standard headers is most of a file's compile time, and a unity build does it far less often.
    'unity=on', 'unity_size=12',
  ],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  '-Wshadow', '-Wconversion', '-Wno-sign-conversion', '-Wnon-virtual-dtor',
  # Designated initializers leave fields out on purpose.
  '-Wno-missing-field-initializers',
  language: 'cpp',
)
if cpp.get_id() == 'gcc'
  # Our libraries can go into a shared one, and g++ would therefore inline none of their functions.
  add_project_arguments('-fno-semantic-interposition', language: 'cpp')
endif

# Debian ships it without a pkg-config file.
cpp.has_header('tl/expected.hpp', required: true)

threads = dependency('threads')
fmt = dependency('fmt')
json = dependency('nlohmann_json')
simdjson = dependency('simdjson')
xxhash = dependency('libxxhash')
re2 = dependency('re2')
utf8proc = dependency('libutf8proc')
mpfr = dependency('mpfr')
openssl = dependency('openssl')
libcrypto = dependency('libcrypto')
httplib = dependency('cpp-httplib')
spdlog = dependency('spdlog')
prometheus = dependency('prometheus-cpp-core')

public_headers = include_directories('include')
base = declare_dependency(include_directories: [public_headers, include_directories('src')], dependencies: fmt)

# Each folder may use only those before it.
subdir('src/base')
subdir('src/model')
subdir('src/plan')
subdir('src/http')
subdir('src/consul')
subdir('src/target')
subdir('src/status')
subdir('src/engine')
subdir('src/probe')
subdir('src/runtime')
subdir('src/config')
subdir('mocks')
subdir('packaging')

# A project that takes this one in wants the libraries alone.
if meson.is_subproject()
  subdir_done()
endif

subdir('src/source')
subdir('src/daemon')
subdir('src/cli')
subdir('mocks/programs')

# Each program is linked at the top of the build folder.
programs = []
foreach program : [consul_sync_program, fake_agent_program, sim_program, conform_program]
  programs += custom_target(
    program.name() + '-link', input: program, output: program.name(),
    command: ['ln', '-sf', '@INPUT@', '@OUTPUT@'], build_by_default: true,
  )
endforeach
alias_target('installable', programs, archives, man_page, completions)

if get_option('tests')
  cpp.has_header('doctest/doctest.h', required: true)
  subdir('tests')
  subdir('examples')
endif
