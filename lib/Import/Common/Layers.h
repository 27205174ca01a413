//===- Layers.h - The layers that file formats have in common -------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_LAYERS_H
#define QUANT_OPS_LIB_IMPORT_COMMON_LAYERS_H

#include "Dialect/Shapes.h"
#include "Import/Common/LayerBuilder.h"

namespace mlir::quant_ops::importer {

/// The window of a convolution or a pooling.
struct SlidingWindow : ConvGeometry {
  using ConvGeometry::ConvGeometry;

  /// Splits `total` between the two ends of `axis`.
  void spreadPadding(unsigned axis, int64_t total, bool moreAtEnd);
  /// Pads so that the output's size is the input's `size` over the stride.
  void padSame(unsigned axis, int64_t size, bool moreAtEnd);

  /// A pooling may have a last window that reaches past the padding.
  Shape kernel;
  Sizes outputSizes;
};

/// What a mean divides by: the taps of its window that are in the input, those
/// in the padded input, or all of them.
enum class CountedTaps : uint8_t { Input, Padded, All };

/// The channels of `x` come first. A mean of integers rounds ties away from
/// zero.
Tensor buildMaxPool(LayerBuilder &b, Tensor x, const SlidingWindow &window);
Tensor buildAveragePool(LayerBuilder &b, Tensor x, const SlidingWindow &window,
                        CountedTaps counted);

enum class Reduction : uint8_t { Sum, Mean, Product, Max, Min, L2 };

/// Casts narrow floats to f32, since a long sum would lose most of its terms.
Tensor widenFloats(LayerBuilder &b, Tensor x);
Tensor reduceAxes(LayerBuilder &b, Reduction kind, Tensor input,
                  ArrayRef<int64_t> axes, bool keepsAxes = true);
Tensor buildSoftmax(LayerBuilder &b, Tensor x, int64_t axis);
Tensor buildLogSoftmax(LayerBuilder &b, Tensor x, int64_t axis);

/// A normalized tensor, and the statistics that it was normalized by, which are
/// in f32 or wider.
struct Normalized {
  Tensor result, mean, inverseDeviation;
};
/// Divides by the root of the mean square over the axes from `firstAxis` on,
/// after subtracting the mean if `centres`.
Normalized normalize(LayerBuilder &b, Tensor x, int64_t firstAxis, bool centres,
                     float epsilon);
/// Builds `x * scale + bias`, where `bias` may be null.
Tensor applyAffine(LayerBuilder &b, Tensor x, Tensor scale, Tensor bias);

/// Rotates pairs of channels in each head of `x`, whose axes are the batch, the
/// tokens and the heads in either order, and the channels. `cosines` and
/// `sines` broadcast to that, but have one entry for a pair. Channels past
/// those pairs stay as they are. A pair is adjacent if `isInterleaved`, and
/// otherwise has a channel in each half.
Tensor buildRotation(LayerBuilder &b, Tensor x, Tensor cosines, Tensor sines,
                     bool isInterleaved);

/// The quantized tensor that `parts` stand for.
Value attachParameters(LayerBuilder &b, QuantizedTensorType type,
                       QuantizedParts parts);
/// The codes in `type` of `parts.storage`, which is float or quantized.
Tensor quantize(LayerBuilder &b, QuantizedTensorType type,
                QuantizedParts parts);
/// These two return null if `quantized` is null.
Tensor dequantize(LayerBuilder &b, Value quantized, Type realType);
Tensor getCodes(LayerBuilder &b, Value quantized);

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_LAYERS_H
