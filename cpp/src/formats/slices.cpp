#include "formats/slices.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "toptag/error.hpp"

namespace toptag {
namespace {

// In standard errors. No two of a million shards of one sample lie this far apart.
constexpr double beyond_chance = 6;
// An event's two hard jets are nearly one measurement.
constexpr double jets_an_event = 2;

double ratio(double a, double b) { return std::max(a / b, b / a); }

bool cross_sections_differ(const InputYield& a, const InputYield& b) {
  // A generator's estimate from N events is good to about 1 / sqrt(N).
  return a.xsec > 0 && b.xsec > 0 &&
         ratio(a.xsec, b.xsec) > 1.1 + 3 / std::sqrt(std::min(a.events, b.events));
}

bool yields_differ(const InputYield& a, const InputYield& b) {
  const double ours = a.jets / a.events, theirs = b.jets / b.events;
  const double error =
      std::sqrt(jets_an_event * std::max(ours, theirs) * (1 / a.events + 1 / b.events));
  return std::abs(ours - theirs) > beyond_chance * error && ratio(ours, theirs) > 1.3;
}

bool spectra_differ(const InputYield& a, const InputYield& b) {
  if (std::min(a.jets, b.jets) < 20) return false;
  const auto mean = [](const InputYield& input) { return input.pt_sum / input.jets; };
  const auto variance = [&](const InputYield& input) {
    return input.pt_square_sum / input.jets - mean(input) * mean(input);
  };
  const double width = std::sqrt(std::max(variance(a), variance(b)));
  const double error = width * std::sqrt(jets_an_event * (1 / a.jets + 1 / b.jets));
  return std::abs(mean(a) - mean(b)) > std::max(beyond_chance * error, 0.3 * width);
}

/// Empty if the two can be added as they are.
std::string mismatch(const InputYield& a, const InputYield& b) {
  if (!(a.sum_of_weights > 0 && b.sum_of_weights > 0)) return "";
  // The tests below would not allow for the scatter of a prescaled sample.
  if (a.recipe.contains("prescale") && a.recipe == b.recipe) return "";
  if (cross_sections_differ(a, b)) {
    if (ratio(a.sum_of_weights / a.xsec, b.sum_of_weights / b.xsec) < 1.1) return "";
    return text("their cross sections are ", a.xsec, " and ", b.xsec, " pb");
  }
  // Weights of different sizes already carry the samples' normalisation.
  const bool are_sized = !(a.counts_events && b.counts_events);
  if (are_sized && ratio(a.sum_of_weights / a.events, b.sum_of_weights / b.events) > 1.1) return "";
  if (yields_differ(a, b)) {
    return text("they give ", a.jets, " jets in ", a.events, " events and ", b.jets, " in ",
                b.events);
  }
  return spectra_differ(a, b) ? "their jets' pT spectra differ" : "";
}

}  // namespace

InputYield::InputYield(std::string path, double events, const Json& generation)
    : path(std::move(path)), events(events) {
  if (generation.contains("xsec_pb") && generation["xsec_pb"].is_number()) {
    xsec = generation["xsec_pb"];
    recipe = generation;
    for (const char* key : varying_within_a_sample) recipe.erase(key);
  }
}

void InputYield::add_jets(std::span<const float> pt, std::span<const double> weights) {
  counts_events |= std::ranges::count(weights, 1.0) > 0;
  jets += pt.size();
  for (const double value : pt) {
    pt_sum += value;
    pt_square_sum += value * value;
  }
}

void require_one_sample(std::span<const InputYield> inputs) {
  const auto largest = std::ranges::max_element(inputs, {}, &InputYield::events);
  for (const InputYield& input : inputs) {
    const std::string cause = mismatch(*largest, input);
    if (cause.empty()) continue;
    throw Error(text(largest->path, " and ", input.path, " are different samples (", cause,
                     "), so their weights do not add up to one spectrum. Extract each sample by "
                     "itself, with its own --xsec."));
  }
}

}  // namespace toptag
