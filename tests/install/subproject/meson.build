project('embed', 'cpp', default_options: ['cpp_std=c++20'])
executable('embed', 'embed.cpp', dependencies: dependency('consul-sync'))
