# `seconds` is the CPU time that one input may take in the instrumented build, which is tens of times slower
# than a release. Only `inputs` and `serve` evaluate with the whole budget; the others leave an input a hundredth of it.
fuzz_targets = {
  'hcl': {'needs': [functions_dep], 'seconds': 5},
  'inputs': {'needs': [input_dep], 'seconds': 60},
  'text': {'needs': [jobspec_dep, flags_dep], 'seconds': 5},
  'agent': {'needs': [sim_dep], 'seconds': 5},
  'serve': {'needs': [serve_dep, mocks_dep], 'seconds': 60},
}

replay_sources = files('replay_test.cpp')
replay_needs = []
foreach name, target : fuzz_targets
  replay_sources += files(name + '.cpp')
  replay_needs += target['needs']
  # Only the build that scripts/fuzz sets up has libFuzzer.
  if get_option('cpp_args').contains('-fsanitize=fuzzer-no-link')
    executable(
      name + '-fuzzer', 'entry.cpp', name + '.cpp',
      cpp_args: ['-DFUZZ_TARGET=fuzz_' + name, '-DCPU_SECONDS_PER_INPUT=@0@'.format(target['seconds'])],
      link_args: '-fsanitize=fuzzer',
      include_directories: '..',
      dependencies: target['needs'],
    )
  endif
endforeach
suites += {'fuzz': {'sources': replay_sources, 'dependencies': replay_needs}}
