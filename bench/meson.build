executable('time_infer', 'time_infer.c', dependencies: libdimex_dep)
