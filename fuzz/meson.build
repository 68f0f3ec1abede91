# With -Dfuzz=true these are libFuzzer's programs. Otherwise they replay what fuzzing has found.
harnesses = ['algebra', 'expr_parser', 'graphs', 'mlir', 'onnx', 'pir']

fuzz_headers = include_directories('../tests')
fuzz_support = static_library(
  'fuzz_support',
  ['harness.c', '../tests/support/laws.c', '../tests/support/trees.c'] + (get_option('fuzz') ? [] : ['replay.c']),
  include_directories: fuzz_headers,
  dependencies: libdimex_dep,
  build_by_default: false,
)

foreach name : harnesses
  harness = executable(
    name,
    name + '.c',
    include_directories: fuzz_headers,
    dependencies: libdimex_dep,
    link_with: fuzz_support,
    link_args: get_option('fuzz') ? ['-fsanitize=fuzzer'] : [],
    build_by_default: get_option('fuzz'),
  )
  findings = meson.current_source_dir() / 'findings' / name
  if import('fs').is_dir(findings)
    test('fuzz/' + name, harness, args: get_option('fuzz') ? ['-runs=0', findings] : [findings / '*'], timeout: 120)
  endif
endforeach
