# The folders' libraries, gathered into the three that users link. They are static, because only source
# compatibility is promised.
pkgconfig = import('pkgconfig')

libraries = [
  {
    'name': 'consul-sync',
    'description': 'Keeps a Consul agent\'s services equal to what is declared',
    'parts': [base_lib, posix_lib, model_lib, plan_lib, engine_lib, http_lib, consul_lib, target_lib, catalog_lib,
              probe_lib, runtime_lib],
    'needs': [fmt, xxhash, utf8proc, httplib, openssl, simdjson, spdlog, prometheus],
    'on_top_of': [],
  },
  {
    'name': 'consul-sync-jobspec',
    'description': 'Reads the services of Nomad job files',
    'parts': [base_lib, posix_lib, model_lib, hcl_lib, functions_lib, fields_lib, jobspec_lib, definition_lib, container_lib,
              input_lib],
    'needs': [fmt, xxhash, utf8proc, mpfr, re2, libcrypto],
    'on_top_of': [],
  },
  {
    'name': 'consul-sync-mocks',
    'description': 'A fake Consul agent and a manual clock, for tests',
    'parts': [mocks_lib, mocks_http_lib],
    'needs': [re2],
    'on_top_of': ['consul-sync'],
  },
]

archives = []
installed = {}
foreach entry : libraries
  objects = []
  foreach part : entry['parts']
    objects += part.extract_all_objects(recursive: false)
  endforeach
  below = []
  foreach name : entry['on_top_of']
    below += installed[name]
  endforeach

  archive = static_library(entry['name'], objects: objects, install: not meson.is_subproject())
  archives += archive
  installed += {entry['name']: declare_dependency(
    link_with: archive, include_directories: public_headers, dependencies: [below, entry['needs'], threads],
  )}
  meson.override_dependency(entry['name'], installed[entry['name']])
  if not meson.is_subproject()
    pkgconfig.generate(
      archive,
      name: entry['name'], description: entry['description'],
      requires: [entry['on_top_of'], entry['needs']], libraries: threads,
    )
  endif
endforeach

if not meson.is_subproject()
  install_data('consul-sync.rules.yml', install_dir: get_option('datadir') / 'consul-sync')
  install_subdir('../include/consul_sync', install_dir: get_option('includedir'))
endif
