executable('plan-bench', 'plan_bench.cpp', dependencies: plan_dep)
