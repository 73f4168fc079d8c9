// Each target damages a file of ours in ways that suit its format, many times over. Every result
// must be an answer or a toptag::Error: a sanitizer or any other exception ends the program.
#pragma once

#include <filesystem>
#include <functional>
#include <random>
#include <stdexcept>

#include "toptag/error.hpp"

namespace fuzzing {

struct Run {
  std::filesystem::path seed_file, scratch_file;
  int rounds;
  std::mt19937_64 random;
  int answered = 0, refused = 0;

  std::size_t below(std::size_t end) { return random() % end; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  /// A number near `usual`, or one at which checks tend to be off by one.
  std::int32_t awkward(std::int32_t usual) {
    const auto near = static_cast<std::uint32_t>(usual + below(17) - 8);
    return one_of<std::int64_t>({0, -1, 1, INT32_MAX, INT32_MIN, near, near, near,
                                 static_cast<std::int64_t>(below(1 << 16))});
  }
  void attempt(const std::function<void()>& work) {
    try {
      work();
      ++answered;
    } catch (const toptag::Error&) {
      ++refused;
    }
  }
};

inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

void baskets(Run& run);
void directory(Run& run);
void ntuple(Run& run);
void truth(Run& run);
void bdt(Run& run);
void jets(Run& run);

}  // namespace fuzzing
