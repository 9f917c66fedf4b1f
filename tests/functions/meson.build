executable('hcl-evaluate', 'evaluate_main.cpp', dependencies: functions_dep, build_by_default: false)
