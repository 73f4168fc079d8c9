#pragma once

#include <core/session/onnxruntime_cxx_api.h>

namespace toptag {

/// Our kernels, which stand in for the models' functions of the same names. They last as long as
/// the process.
const Ort::CustomOpDomain& fused_operators();

}  // namespace toptag
