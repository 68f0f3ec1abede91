executable('time_infer', 'time_infer.c', dependencies: libdimex_dep)
executable('time_kernels', 'time_kernels.c', 'kernel_graphs.c', dependencies: libdimex_dep)
executable('time_launch', 'time_launch.c', dependencies: libdimex_dep)
executable('list_kernels', 'list_kernels.c', 'kernel_graphs.c', include_directories: all_headers, dependencies: libdimex_dep)
