project(
  'dimex',
  'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_POSIX_C_SOURCE=200809L',
  '-DDX_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wconversion', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
  cc.get_supported_arguments('-Wno-missing-field-initializers'), # A record's row ends where it has no more to say.
  cc.get_supported_arguments('-fno-semantic-interposition'), # Lets public functions be inlined.
  # It runs on any x86. The generic tuning clears each short list of dims with a slow `rep stos`.
  cc.get_supported_arguments('-mtune=skylake'),
  language: 'c',
)

if get_option('fuzz')
  # Tracing comparisons would make the algebra ten times as slow.
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-coverage=trace-cmp', language: 'c')
endif

cc.has_header('jsmn.h', required: true)
cc.has_header('uthash.h', required: true)
dependencies = [
  dependency('gmp'),
  dependency('jansson'),
  cc.find_library('dl', required: false),
  cc.find_library('m', required: false),
]

public_headers = include_directories('include')
subdir('src')

if get_option('python')
  subdir('python')
  subdir_done()
endif

# Here, so that the command lands at the top of the build folder.
dimex = executable('dimex', cli_sources, include_directories: all_headers, dependencies: libdimex_dep, install: true)
subdir('packaging')

if not meson.is_subproject()
  subdir('examples')
  subdir('tests')
  subdir('bench')
  subdir('tools')
  subdir('fuzz')
endif
