/* dimex: symbolic shape inference. This header brings in all the others. */
#ifndef DIMEX_DIMEX_H
#define DIMEX_DIMEX_H

#include <dimex/analysis.h>
#include <dimex/check.h>
#include <dimex/context.h>
#include <dimex/cost.h>
#include <dimex/device.h>
#include <dimex/dialect.h>
#include <dimex/diff.h>
#include <dimex/dynamic.h>
#include <dimex/expr.h>
#include <dimex/fold.h>
#include <dimex/formats.h>
#include <dimex/fusion.h>
#include <dimex/ir.h>
#include <dimex/launch.h>
#include <dimex/memory.h>
#include <dimex/mirror.h>
#include <dimex/mlir.h>
#include <dimex/onnx.h>
#include <dimex/passes.h>
#include <dimex/pir.h>
#include <dimex/plan.h>
#include <dimex/program.h>
#include <dimex/report.h>
#include <dimex/rewrite.h>
#include <dimex/sizes.h>

#endif
