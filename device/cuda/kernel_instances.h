// Every kernel. A launcher includes this after it has defined kernel_of.
//
// A kernel is a struct whose call operator does one cell of a grid, and a line below. It uses no
// atomics, so that its sums repeat. Its threads work together only through Team and Block, which
// the tests can run on the host. It may take the padding of a row for zeros, and must leave it so.
#pragma once

#include "aggregate/cuda/attention_kernels.h"
#include "aggregate/cuda/head_term_kernels.h"
#include "aggregate/cuda/kernels.h"
#include "aggregate/cuda/walk_kernels.h"
#include "base/cuda/launch.h"
#include "dense/cuda/elementwise.h"
#include "dense/cuda/fold_kernels.h"
#include "dense/cuda/fused_product.h"
#include "dense/cuda/norm_kernels.h"
#include "dense/cuda/pass_kernels.h"
#include "dense/cuda/softmax.h"
#include "dense/cuda/wire_coding.h"
#include "dense/weight_ops.h"

namespace halognn::gpu {

#define HALOGNN_KERNEL(...) template const void* kernel_of<__VA_ARGS__>()
// These two add the form, as the body's last argument.
#define HALOGNN_PADDED_KERNELS(Body, ...)                        \
  HALOGNN_KERNEL(Body<__VA_ARGS__ __VA_OPT__(, ) Form::floats>); \
  HALOGNN_KERNEL(Body<__VA_ARGS__ __VA_OPT__(, ) Form::shorts>)
#define HALOGNN_HEAD_KERNELS(Body, ...)      \
  HALOGNN_PADDED_KERNELS(Body, __VA_ARGS__); \
  HALOGNN_KERNEL(Body<__VA_ARGS__, Form::entries>)

HALOGNN_KERNEL(AddEntries);
HALOGNN_KERNEL(AddHeadTermGradients);
HALOGNN_KERNEL(BinaryLosses);
HALOGNN_KERNEL(BlendValues<Span<float>>);
HALOGNN_KERNEL(ChooseSteps);
HALOGNN_KERNEL(CombinePieces);
HALOGNN_KERNEL(CopyEntries);
HALOGNN_KERNEL(CrossEntropies);
HALOGNN_KERNEL(DecodeEntries);
HALOGNN_KERNEL(DropEntries);
HALOGNN_KERNEL(EncodeEntries);
HALOGNN_KERNEL(FactorGradients);
HALOGNN_KERNEL(FindHeadTerms);
HALOGNN_KERNEL(FinishSums);
HALOGNN_KERNEL(FoldMessages);
HALOGNN_KERNEL(FoldRows);
HALOGNN_KERNEL(HideEntries);
HALOGNN_KERNEL(MultiplyEntries);
HALOGNN_KERNEL(NonlinearEntries);
HALOGNN_KERNEL(PackWeights);
HALOGNN_KERNEL(PairLosses);
HALOGNN_KERNEL(PickClasses);
HALOGNN_KERNEL(PlaceEntries);
HALOGNN_KERNEL(ScaleEntries);
HALOGNN_KERNEL(SettleHeads);
HALOGNN_KERNEL(StepWeights);
HALOGNN_KERNEL(TakeEntries);
HALOGNN_KERNEL(TargetLosses);
HALOGNN_KERNEL(VectorGradients);

HALOGNN_PADDED_KERNELS(ApplyEpilogue);
HALOGNN_PADDED_KERNELS(FindMoments);
HALOGNN_PADDED_KERNELS(FinishGradient);
HALOGNN_PADDED_KERNELS(FoldOctets);
HALOGNN_PADDED_KERNELS(FusedProduct, false);
HALOGNN_PADDED_KERNELS(FusedProduct, true);
HALOGNN_PADDED_KERNELS(NormRows, NormStep::sum, false);
HALOGNN_PADDED_KERNELS(NormRows, NormStep::sum_squares, false);
HALOGNN_PADDED_KERNELS(NormRows, NormStep::normalise, false);
HALOGNN_PADDED_KERNELS(NormRows, NormStep::weight_gradient, false);
HALOGNN_PADDED_KERNELS(NormRows, NormStep::input_gradient, false);
HALOGNN_PADDED_KERNELS(NormRows, NormStep::normalise, true);
HALOGNN_PADDED_KERNELS(NormRows, NormStep::weight_gradient, true);
HALOGNN_PADDED_KERNELS(NormRows, NormStep::input_gradient, true);
HALOGNN_PADDED_KERNELS(SumRows);

HALOGNN_HEAD_KERNELS(WalkHeads, AttentionStep::attend, false);
HALOGNN_HEAD_KERNELS(WalkHeads, AttentionStep::attend, true);
HALOGNN_HEAD_KERNELS(WalkHeads, AttentionStep::destination_gradient, true);
HALOGNN_HEAD_KERNELS(WalkHeads, AttentionStep::merge, false);
HALOGNN_HEAD_KERNELS(WalkHeads, AttentionStep::source_gradient, false);
HALOGNN_HEAD_KERNELS(WalkHeads, AttentionStep::source_gradient, true);
HALOGNN_HEAD_KERNELS(WalkHeads, AttentionStep::weigh, false);
HALOGNN_HEAD_KERNELS(WalkHeads, AttentionStep::weigh, true);

}  // namespace halognn::gpu
