mocks_dep = base
