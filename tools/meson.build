executable('probe', 'probe.c', include_directories: all_headers, dependencies: libdimex_dep)
