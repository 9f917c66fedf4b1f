consul_needs = [model_dep, httplib, openssl, threads]
consul_lib = static_library('consul', files('status.cpp'), dependencies: consul_needs)
consul_dep = declare_dependency(link_with: consul_lib, dependencies: consul_needs)
