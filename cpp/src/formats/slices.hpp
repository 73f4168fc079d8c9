// Whether the weights of several Delphes files add up to one spectrum.
#pragma once

#include <array>
#include <span>
#include <string>

#include "formats/json.hpp"

namespace toptag {

/// The entries of a generation record that differ between the files of one sample.
inline constexpr std::array varying_within_a_sample{"seed", "events", "xsec_pb"};

/// A Delphes file, and the jets that it gave.
struct InputYield {
  /// `generation` is the record of `toptag generate`, or null.
  InputYield(std::string path, double events, const Json& generation);
  /// With the weights that their events have in the file.
  void add_jets(std::span<const float> pt, std::span<const double> weights);

  std::string path;
  double events, sum_of_weights = 0;
  Json recipe;  ///< What `toptag generate` was asked for, but for the seed and the size. Or null.
  double xsec = 0;             ///< In pb, or 0 if it is unknown.
  bool counts_events = false;  ///< Some weight is exactly 1, so the weights are not in pb.
  double jets = 0, pt_sum = 0, pt_square_sum = 0;
};

/// Throws if the files are samples of different cross sections, such as pT slices, whose weights do
/// not say so.
void require_one_sample(std::span<const InputYield> inputs);

}  // namespace toptag
