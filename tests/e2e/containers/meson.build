# These mostly wait, so they are started early and run beside the others.
foreach name : ['fake_engine', 'registrator', 'docker', 'podman', 'podman5', 'swarm']
  test(
    name, python, args: ['-m', 'e2e.containers.@0@_test'.format(name), programs[0].full_path()],
    env: python_path, depends: programs[0], priority: 1, timeout: 900,
  )
endforeach
test(
  'compose', python, args: ['-m', 'compose_project', programs[0].full_path()],
  env: python_path, depends: programs[0], priority: 1, timeout: 900,
)
