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
  'support/mlir_texts.c',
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

subdir('runtime/codegen/emulator')

suites = [
  'analysis/laziness',
  'analysis/queries',
  'analysis/rewrite',
  'base/allocation',
  'base/limits',
  'base/threads',
  'cli/commands',
  'cli/opt',
  'dialects/bounds',
  'dialects/host/dialect',
  'dialects/host/mirror',
  'dialects/host/records',
  'dialects/host/signature',
  'dialects/malformed',
  'dialects/onnx/evaluate',
  'dialects/onnx/format/annotating',
  'dialects/onnx/format/building',
  'dialects/onnx/format/external',
  'dialects/onnx/format/malformed',
  'dialects/onnx/format/reading',
  'dialects/onnx/format/saving',
  'dialects/onnx/ops/attention',
  'dialects/onnx/ops/contracts',
  'dialects/onnx/ops/control',
  'dialects/onnx/ops/convolution',
  'dialects/onnx/ops/elementwise',
  'dialects/onnx/ops/generators',
  'dialects/onnx/ops/indexing',
  'dialects/onnx/ops/layout',
  'dialects/onnx/ops/linear',
  'dialects/onnx/ops/masks',
  'dialects/onnx/ops/microsoft_attention',
  'dialects/onnx/ops/microsoft_layers',
  'dialects/onnx/ops/ml',
  'dialects/onnx/ops/normalization',
  'dialects/onnx/ops/other_domains',
  'dialects/onnx/ops/quantization',
  'dialects/onnx/ops/recurrent',
  'dialects/onnx/ops/reduction',
  'dialects/onnx/ops/sampling',
  'dialects/onnx/ops/selection',
  'dialects/onnx/ops/sequence',
  'dialects/onnx/ops/signal',
  'dialects/onnx/ops/slicing',
  'dialects/onnx/ops/strings',
  'dialects/onnx/ops/training',
  'dialects/onnx/pinned',
  'dialects/pir/format/json',
  'dialects/pir/format/printing',
  'dialects/pir/format/text',
  'dialects/pir/ops/arrays',
  'dialects/pir/ops/builtin',
  'dialects/pir/ops/control',
  'dialects/pir/ops/convolution',
  'dialects/pir/ops/elementwise',
  'dialects/pir/ops/generators',
  'dialects/pir/ops/gradients',
  'dialects/pir/ops/indexing',
  'dialects/pir/ops/layers',
  'dialects/pir/ops/layout',
  'dialects/pir/ops/linear',
  'dialects/pir/ops/losses',
  'dialects/pir/ops/reduction',
  'dialects/pir/ops/reshaping',
  'dialects/pir/ops/signal',
  'dialects/pir/ops/slicing',
  'dialects/pir/ops/stacks',
  'dialects/pir/ops/vision',
  'dialects/pir/passes/explicit_broadcast',
  'dialects/pir/passes/remove_xshape',
  'dialects/registry',
  'dialects/stablehlo/format',
  'dialects/stablehlo/ops',
  'dialects/stablehlo/passes',
  'dimexpr/api',
  'dimexpr/properties',
  'dimexpr/prove',
  'dimexpr/simplify',
  'fusion/group_ops',
  'fusion/grouping',
  'fusion/matmuls',
  'fusion/relations',
  'fusion/weights',
  'infer/idioms',
  'infer/progression',
  'infer/real',
  'infer/roots',
  'ir/aliases',
  'ir/inspect',
  'ir/verify',
  'passes/fold',
  'passes/fold_pir',
  'passes/inplace',
  'passes/make_dynamic',
  'passes/make_static',
  'passes/squeeze_to_reshape',
  'query/box',
  'query/check',
  'query/contract',
  'query/cost',
  'query/diff',
  'query/spelling',
  'report/check',
  'report/explanation',
  'report/report',
  'report/wording',
  'runtime/codegen/emulated',
  'runtime/codegen/indices',
  'runtime/codegen/kernels',
  'runtime/plan/launcher',
  'runtime/plan/memory',
  'runtime/plan/packing',
  'runtime/plan/pipeline',
  'runtime/plan/plan',
  'runtime/program/program',
  'runtime/reference/numbers',
  'sharding/sharding',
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
      link_with: [test_support, emulator],
      link_args: link_args.get(suite, []),
      build_by_default: false,
    ),
    env: test_environment,
    depends: dimex,
    timeout: 600,
  )
endforeach

# In a folder of its own, where no other test can mistake it for the driver.
subdir('runtime/device/mock')
test(
  'runtime/device/cuda',
  executable(
    'runtime_cuda',
    'runtime/device/cuda.c',
    include_directories: test_headers,
    dependencies: test_dependencies,
    link_with: [test_support, mock_cuda],
    build_by_default: false,
  ),
  timeout: 600,
)
# compatibility/check.py compiles the recorded copy. This one is for the linters.
executable('compatibility_host', 'compatibility/host.c', dependencies: libdimex_dep)

python = import('python').find_installation()
test('cli/terminal', python, args: [files('cli/terminal_test.py'), dimex], timeout: 120)
test('cli/escapes', python, args: [files('cli/escapes_test.py'), dimex], timeout: 120)
test('cli/output', python, args: [files('cli/output_test.py'), dimex], timeout: 120)
test('examples/paddle_ops', python, args: [files('paddle_example_test.py'), paddle_ops])
test('examples/run_model', python, args: [files('example_test.py'), run_model], timeout: 120)
test('manual', python, args: [files('docs_test.py'), dimex], timeout: 120)
