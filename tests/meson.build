check = dependency('check', required: get_option('tests'))
if not check.found()
  subdir_done()
endif

test_headers = all_headers + include_directories('.')
test_dependencies = [libdimex_dep, check, dependency('threads')]
test_support = static_library(
  'test_support',
  'support/groups.c',
  'support/laws.c',
  'support/pir_texts.c',
  'support/program_checks.c',
  'support/program_parser.c',
  'support/protos.c',
  'support/testing.c',
  'support/trees.c',
  include_directories: test_headers,
  dependencies: test_dependencies,
  build_by_default: false,
)

suites = [
  'analysis/contract',
  'analysis/laziness',
  'analysis/queries',
  'analysis/rewrite',
  'analysis/signature',
  'base/allocation',
  'base/limits',
  'base/threads',
  'cli/commands',
  'cli/opt',
  'dimexpr/api',
  'dimexpr/properties',
  'dimexpr/prove',
  'dimexpr/simplify',
  'formats/onnx/annotating',
  'formats/onnx/building',
  'formats/onnx/external',
  'formats/onnx/malformed',
  'formats/onnx/reading',
  'formats/onnx/saving',
  'formats/pir/json',
  'formats/pir/printing',
  'formats/pir/text',
  'infer/malformed',
  'infer/onnx/attention',
  'infer/onnx/control',
  'infer/onnx/convolution',
  'infer/onnx/elementwise',
  'infer/onnx/generators',
  'infer/onnx/indexing',
  'infer/onnx/layout',
  'infer/onnx/linear',
  'infer/onnx/masks',
  'infer/onnx/microsoft_attention',
  'infer/onnx/microsoft_layers',
  'infer/onnx/ml',
  'infer/onnx/normalization',
  'infer/onnx/quantization',
  'infer/onnx/recurrent',
  'infer/onnx/reduction',
  'infer/onnx/sampling',
  'infer/onnx/selection',
  'infer/onnx/sequence',
  'infer/onnx/signal',
  'infer/onnx/slicing',
  'infer/onnx/strings',
  'infer/onnx/training',
  'infer/pir/builtin',
  'infer/pir/control',
  'infer/pir/convolution',
  'infer/pir/elementwise',
  'infer/pir/generators',
  'infer/pir/indexing',
  'infer/pir/layers',
  'infer/pir/layout',
  'infer/pir/linear',
  'infer/pir/losses',
  'infer/pir/reduction',
  'infer/pir/reshaping',
  'infer/pir/signal',
  'infer/pir/slicing',
  'infer/pir/vision',
  'infer/progression',
  'infer/real',
  'infer/roots',
  'ir/overwrites',
  'passes/explicit_broadcast',
  'passes/fold',
  'passes/fold_pir',
  'passes/group_ops',
  'passes/grouping',
  'passes/inplace',
  'passes/relations',
  'passes/remove_xshape',
  'passes/sharding',
  'passes/squeeze_to_reshape',
  'report/explanation',
  'report/report',
  'report/sizes',
  'runtime/kernels',
  'runtime/launcher',
  'runtime/memory',
  'runtime/numbers',
  'runtime/pipeline',
  'runtime/program',
]

test_environment = {
  'DIMEX': dimex.full_path(),
  'DIMEX_EXAMPLE': meson.project_source_root() / 'examples' / 'encoder.onnx',
}
link_args = {'base/allocation': '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=dx_arena_grow'}

foreach suite : suites
  test(
    suite,
    executable(
      suite.underscorify(),
      suite + '.c',
      include_directories: test_headers,
      dependencies: test_dependencies,
      link_with: test_support,
      link_args: link_args.get(suite, []),
      build_by_default: false,
    ),
    env: test_environment,
    depends: dimex,
    timeout: 600,
  )
endforeach

# In a folder of its own, where no other test can mistake it for the driver.
subdir('runtime/mock')
test(
  'runtime/cuda',
  executable(
    'runtime_cuda',
    'runtime/cuda.c',
    include_directories: test_headers,
    dependencies: test_dependencies,
    link_with: [test_support, mock_cuda],
    build_by_default: false,
  ),
  timeout: 600,
)
python = import('python').find_installation()
test('cli/terminal', python, args: [files('cli/terminal_test.py'), dimex])
test('manual', python, args: [files('docs_test.py'), dimex])
