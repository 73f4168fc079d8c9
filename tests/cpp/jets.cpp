// Takes real events with odd constituents through clustering, features and every network's inputs.
#include "delphes/event_reader.hpp"
#include "fuzzing.hpp"
#include "inputs/constituent_inputs.hpp"
#include "inputs/track_inputs.hpp"
#include "toptag/clusters.hpp"
#include "toptag/network_inputs.hpp"

namespace fuzzing {
using namespace toptag;
namespace {

void build_inputs(const Jet& jet) {
  // Each array is exactly as long as its shape says, so that a value too many is caught.
  std::vector<std::vector<float>> arrays;
  for (const auto& shape : clusters::shapes(1)) {
    arrays.emplace_back(std::ranges::fold_left(shape, 1, std::multiplies{}));
  }
  clusters::describe(jet.eflow, jet.bjets,
                     {arrays[0].data(), arrays[1].data(), arrays[2].data(), arrays[3].data()});
  const auto array = [&](std::size_t size) { return arrays.emplace_back(size).data(); };
  const std::vector<Particle> particles(jet.eflow.constituents.begin(),
                                        jet.eflow.constituents.end());
  const ClusterTree tree(particles, clusters::count);
  const std::size_t leaves = clusters::count, room = 5;
  describe_constituents(
      particles, tree,
      {array(leaves * kind_inputs), array(room * constituent_inputs), array(leaves * room), room});
  describe_tracks(particles, tree,
                  {array(room * track_inputs), array(room * room * track_pair_inputs),
                   array(leaves * room), room});
  pixelise(jet.eflow, View::eflow, 0.8, arrays.emplace_back(2 * image_pixels));
  arrays.emplace_back(jet.features.begin(), jet.features.end());
  for (const auto& array : arrays) {
    for (const float value : array) require(std::isfinite(value), "an input is not finite");
  }
}

}  // namespace

void jets(Run& run) {
  const DelphesFile file(run.seed_file);
  EventReader reader(file, {.eflow = true});
  for (int round = 0; round < run.rounds; ++round) {
    Event event = reader.event(run.below(file.entries()));
    auto& all = event.eflow;
    std::ranges::sort(all, std::greater{}, &Constituent::pt);
    all.resize(std::min(all.size(), run.one_of<std::size_t>({1, 2, 3, 17, 40, 80})));
    for (std::size_t changes = run.below(4); changes > 0; --changes) {
      Constituent& c = all[run.below(all.size())];
      switch (run.below(4)) {
        case 0:
          c.pt = run.one_of<float>({0, 1e-44, 1e-20, 9e8, -1, NAN});
          break;
        case 1:
          c.eta = run.one_of<float>({0, 49, -49, INFINITY});
          break;
        case 2:
          c.phi = run.one_of<float>({3.1415927, -3.1415927, 999, NAN});
          break;
        default:
          all.insert(all.end(), 1 + run.below(20), Constituent(c));
      }
    }
    run.attempt([&] {
      std::ranges::for_each(
          find_jets(event, {.pt_min = 20, .track_resolution = TrackResolution::cms}), build_inputs);
      build_inputs(make_jet(all, View::eflow, false));
    });
  }
}

}  // namespace fuzzing
