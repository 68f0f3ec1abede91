install_subdir('../include/dimex', install_dir: get_option('includedir'))
import('pkgconfig').generate(libdimex, description: 'Symbolic shape inference')

cmake_folder = get_option('libdir') / 'cmake' / 'dimex'
locations = {
  'VERSION': meson.project_version(),
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
}
foreach name : ['dimexConfig.cmake', 'dimexConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: locations, install_dir: cmake_folder)
endforeach

install_data('dimex.bash', rename: 'dimex', install_dir: get_option('datadir') / 'bash-completion' / 'completions')

if meson.can_run_host_binaries()
  custom_target(
    output: 'dimex.1',
    command: [find_program('python3'), files('man_page.py'), dimex],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
