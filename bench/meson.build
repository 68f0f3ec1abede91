executable('time_infer', 'time_infer.c', dependencies: libdimex_dep)
executable('time_kernels', 'time_kernels.c', 'kernel_graphs.c', dependencies: libdimex_dep)
executable('time_launch', 'time_launch.c', dependencies: libdimex_dep)
