emulator = static_library(
  'emulator',
  'device.c',
  'threads.c',
  c_args: '-DEMULATOR_BUILTINS="@0@"'.format(meson.current_source_dir() / 'builtins.h'),
  include_directories: test_headers,
  dependencies: test_dependencies,
  build_by_default: false,
)
