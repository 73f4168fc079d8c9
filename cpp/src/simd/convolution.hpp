// The ResNet's 3 x 3 convolutions by Winograd's F(4 x 4, 3 x 3), which needs a quarter of the
// multiplications (Lavin and Gray, arXiv:1509.09308).
#pragma once

namespace toptag {

/// relu(convolution + bias + shortcut) of one square image, stored as [x][y][channel].
struct Convolution {
  int side;      ///< A multiple of 16.
  int channels;  ///< 16, 32 or 64, in and out.
  const float* input;
  const float* filters;  ///< Transformed, as [36][input channel][output channel].
  const float* bias;
  const float* shortcut;  ///< May be null, or the output itself.
  float* output;
};

}  // namespace toptag
