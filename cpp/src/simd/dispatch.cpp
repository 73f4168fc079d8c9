#include "simd/dispatch.hpp"

#include <cstdlib>
#include <string>
#include <vector>

#include "toptag/error.hpp"

namespace toptag::simd {

// clang-format off
namespace baseline { extern const Kernels table; }
namespace avx2 { extern const Kernels table; }
namespace avx512 { extern const Kernels table; }
namespace avx512bf16 { extern const Kernels table; }
// clang-format on

namespace {

const Kernels& choose() {
  std::vector usable{&baseline::table};
#if defined(__x86_64__) && !defined(TOPTAG_BASELINE_ONLY)
  if (__builtin_cpu_supports("x86-64-v3")) usable.push_back(&avx2::table);
  if (__builtin_cpu_supports("x86-64-v4")) usable.push_back(&avx512::table);
  if (usable.back() == &avx512::table && __builtin_cpu_supports("avx512bf16")) {
    usable.push_back(&avx512bf16::table);
  }
#endif
  const char* wanted = std::getenv("TOPTAG_SIMD");
  if (!wanted) return *usable.back();
  std::string names;
  for (const Kernels* table : usable) {
    if (std::string(wanted) == table->name) return *table;
    names += std::string(" ") + table->name;
  }
  throw Error("TOPTAG_SIMD must be unset or, on this processor, one of:" + names);
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace toptag::simd
