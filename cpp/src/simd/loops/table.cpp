#include "simd/loops/loops.hpp"

namespace toptag::simd::TOPTAG_ISA {

extern const Kernels table{TOPTAG_ISA_NAME, forest_votes,         offer_neighbour,
                           minimise_axes,   pair_correlation,     convolve,
                           compress,        &double_messages,     &float_messages,
                           &mixed_messages, &float_normalisation, &bfloat16_normalisation};

}  // namespace toptag::simd::TOPTAG_ISA
