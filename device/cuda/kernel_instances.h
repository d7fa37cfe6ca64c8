// Every kernel. A launcher includes this after it has defined launch_blocks.
#pragma once

#include "aggregate/cuda/kernels.h"
#include "aggregate/cuda/walk_kernels.h"
#include "base/cuda/launch.h"
#include "dense/cuda/elementwise.h"
#include "dense/cuda/pass_kernels.h"
#include "dense/cuda/softmax.h"
#include "dense/cuda/wire_coding.h"

namespace halognn::gpu {

template void launch_blocks(const Stream&, const LaunchShape&, const AddEntries&);
template void launch_blocks(const Stream&, const LaunchShape&, const ApplyEpilogue&);
template void launch_blocks(const Stream&, const LaunchShape&, const BinaryLosses&);
template void launch_blocks(const Stream&, const LaunchShape&, const BlendValues<Span<float>>&);
template void launch_blocks(const Stream&, const LaunchShape&, const ChooseSteps&);
template void launch_blocks(const Stream&, const LaunchShape&, const CombinePieces&);
template void launch_blocks(const Stream&, const LaunchShape&, const CopyEntries&);
template void launch_blocks(const Stream&, const LaunchShape&, const NonlinearEntries&);
template void launch_blocks(const Stream&, const LaunchShape&, const DecodeEntries&);
template void launch_blocks(const Stream&, const LaunchShape&, const DropEntries&);
template void launch_blocks(const Stream&, const LaunchShape&, const EdgeGradients&);
template void launch_blocks(const Stream&, const LaunchShape&, const EdgeScores&);
template void launch_blocks(const Stream&, const LaunchShape&, const EncodeEntries&);
template void launch_blocks(const Stream&, const LaunchShape&, const FoldMessages&);
template void launch_blocks(const Stream&, const LaunchShape&, const FoldNormTerms&);
template void launch_blocks(const Stream&, const LaunchShape&, const FoldRows&);
template void launch_blocks(const Stream&, const LaunchShape&, const FoldScoreGradients&);
template void launch_blocks(const Stream&, const LaunchShape&, const FoldSoftmax&);
template void launch_blocks(const Stream&, const LaunchShape&, const HideEntries&);
template void launch_blocks(const Stream&, const LaunchShape&, const LossGradient&);
template void launch_blocks(const Stream&, const LaunchShape&, const MaskGradient&);
template void launch_blocks(const Stream&, const LaunchShape&, const MultiplyEntries&);
template void launch_blocks(const Stream&, const LaunchShape&, const NormEntries&);
template void launch_blocks(const Stream&, const LaunchShape&, const PairLosses&);
template void launch_blocks(const Stream&, const LaunchShape&, const PickClasses&);
template void launch_blocks(const Stream&, const LaunchShape&, const RowLosses&);
template void launch_blocks(const Stream&, const LaunchShape&, const RowMoments&);
template void launch_blocks(const Stream&, const LaunchShape&, const ScaleEntries&);
template void launch_blocks(const Stream&, const LaunchShape&, const StepWeights&);
template void launch_blocks(const Stream&, const LaunchShape&, const SumRows&);
template void launch_blocks(const Stream&, const LaunchShape&, const TakeEntries&);
template void launch_blocks(const Stream&, const LaunchShape&, const TargetLosses&);
template void launch_blocks(const Stream&, const LaunchShape&, const Transpose&);

}  // namespace halognn::gpu
