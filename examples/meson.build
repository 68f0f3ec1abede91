host_compiler = executable('host_compiler', 'host_compiler.c', dependencies: libdimex_dep)
run_model = executable('run_model', 'run_model.c', dependencies: libdimex_dep)
paddle_ops = executable('paddle_ops', 'paddle_ops.c', dependencies: libdimex_dep)
