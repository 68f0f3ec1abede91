# The package holds the command, the library, and the two shared libraries that they need.
python = import('python').find_installation(pure: false)
package = python.get_install_dir() / 'dimex'

install_subdir('dimex', install_dir: python.get_install_dir(), exclude_directories: ['__pycache__', 'lib'])

shared = shared_library(
  'dimex',
  objects: libdimex.get_shared_lib().extract_all_objects(recursive: true),
  dependencies: dependencies,
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-rpath,$ORIGIN'],
  install: true,
  install_dir: package / 'lib',
)
executable(
  'dimex-command',
  cli_sources,
  include_directories: all_headers,
  link_with: shared,
  link_args: '-Wl,-rpath,$ORIGIN',
  install: true,
  install_dir: package / 'lib',
)

foreach library : ['libgmp.so.10', 'libjansson.so.4']
  path = run_command(cc.cmd_array(), '-print-file-name=' + library, check: true).stdout().strip()
  custom_target(output: library, command: ['cp', '-L', path, '@OUTPUT@'], install: true, install_dir: package / 'lib')
endforeach
install_subdir('licenses', install_dir: package)
