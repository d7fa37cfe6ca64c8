// Every kernel. A launcher includes this after it has defined kernel_of.
#pragma once

#include "aggregate/cuda/attention_kernels.h"
#include "aggregate/cuda/head_term_kernels.h"
#include "aggregate/cuda/kernels.h"
#include "aggregate/cuda/walk_kernels.h"
#include "base/cuda/launch.h"
#include "dense/cuda/elementwise.h"
#include "dense/cuda/norm_kernels.h"
#include "dense/cuda/pass_kernels.h"
#include "dense/cuda/softmax.h"
#include "dense/cuda/wire_coding.h"
#include "dense/weight_ops.h"

namespace halognn::gpu {

template const void* kernel_of<AddEntries>();
template const void* kernel_of<AddHeadTermGradients>();
template const void* kernel_of<ApplyEpilogue>();
template const void* kernel_of<BinaryLosses>();
template const void* kernel_of<BlendValues<Span<float>>>();
template const void* kernel_of<ChooseSteps>();
template const void* kernel_of<CombinePieces>();
template const void* kernel_of<CopyEntries>();
template const void* kernel_of<DecodeEntries>();
template const void* kernel_of<DropEntries>();
template const void* kernel_of<EncodeEntries>();
template const void* kernel_of<FactorGradients>();
template const void* kernel_of<FindHeadTerms>();
template const void* kernel_of<FindMoments>();
template const void* kernel_of<FoldMessages>();
template const void* kernel_of<FoldOctets>();
template const void* kernel_of<FoldRows>();
template const void* kernel_of<HideEntries>();
template const void* kernel_of<LossGradient>();
template const void* kernel_of<FinishGradient>();
template const void* kernel_of<MultiplyEntries>();
template const void* kernel_of<NonlinearEntries>();
template const void* kernel_of<NormRows<NormStep::input_gradient, false>>();
template const void* kernel_of<NormRows<NormStep::input_gradient, true>>();
template const void* kernel_of<NormRows<NormStep::normalise, false>>();
template const void* kernel_of<NormRows<NormStep::normalise, true>>();
template const void* kernel_of<NormRows<NormStep::sum, false>>();
template const void* kernel_of<NormRows<NormStep::sum_squares, false>>();
template const void* kernel_of<NormRows<NormStep::weight_gradient, false>>();
template const void* kernel_of<NormRows<NormStep::weight_gradient, true>>();
template const void* kernel_of<PairLosses>();
template const void* kernel_of<PickClasses>();
template const void* kernel_of<PlaceEntries>();
template const void* kernel_of<RowLosses>();
template const void* kernel_of<ScaleEntries>();
template const void* kernel_of<SettleHeads>();
template const void* kernel_of<StepWeights>();
template const void* kernel_of<SumRows<Form::floats>>();
template const void* kernel_of<SumRows<Form::shorts>>();
template const void* kernel_of<TakeEntries>();
template const void* kernel_of<TargetLosses>();
template const void* kernel_of<VectorGradients>();

#define HALOGNN_IN_EACH_FORM(Body, ...)                               \
  template const void* kernel_of<Body<__VA_ARGS__, Form::entries>>(); \
  template const void* kernel_of<Body<__VA_ARGS__, Form::floats>>();  \
  template const void* kernel_of<Body<__VA_ARGS__, Form::shorts>>()

HALOGNN_IN_EACH_FORM(WalkHeads, AttentionStep::attend, false);
HALOGNN_IN_EACH_FORM(WalkHeads, AttentionStep::attend, true);
HALOGNN_IN_EACH_FORM(WalkHeads, AttentionStep::destination_gradient, true);
HALOGNN_IN_EACH_FORM(WalkHeads, AttentionStep::merge, false);
HALOGNN_IN_EACH_FORM(WalkHeads, AttentionStep::source_gradient, false);
HALOGNN_IN_EACH_FORM(WalkHeads, AttentionStep::source_gradient, true);
HALOGNN_IN_EACH_FORM(WalkHeads, AttentionStep::weigh, false);
HALOGNN_IN_EACH_FORM(WalkHeads, AttentionStep::weigh, true);

}  // namespace halognn::gpu
