status_lib = static_library('status', files('causes.cpp', 'diagnose.cpp', 'survey.cpp'), dependencies: target_dep)
status_dep = declare_dependency(link_with: status_lib, dependencies: target_dep)
