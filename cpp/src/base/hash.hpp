#pragma once

#include <cstdint>
#include <cstring>

namespace toptag {

/// Folds a number's bits into `hash`, by the finaliser of SplitMix64. Stored taggers hold such
/// hashes, so this must never change.
template <class T>
std::uint64_t hashed(std::uint64_t hash, T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  hash = (hash ^ bits) + 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
  return hash ^ hash >> 31;
}

}  // namespace toptag
