foreach name : ['replies', 'connections', 'grpc']
  test(
    'probe-' + name, python, args: ['-m', 'e2e.probes.@0@_test'.format(name), programs[0].full_path()],
    env: python_path, depends: programs[0], timeout: 900,
  )
endforeach
