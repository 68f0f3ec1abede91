host_compiler = executable('host_compiler', 'host_compiler.c', dependencies: libdimex_dep)
