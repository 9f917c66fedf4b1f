# Each folder may use only those before it.
subdir('hcl')
subdir('functions')
subdir('fields')
subdir('jobspec')
subdir('definition')
subdir('container')
subdir('input')
