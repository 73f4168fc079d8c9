#include "inputs/track_inputs.hpp"

#include "inputs/scaled_inputs.hpp"
#include "inputs/trajectory.hpp"

namespace toptag {
namespace {

// In GeV. Every track is taken for a pion.
constexpr double pion_mass = 0.1396, kaon_mass = 0.4976;
// In mm. The tracks of b and c hadrons seldom pass further from the beam; those of strange ones do.
constexpr double heavy_flavour_reach = 2.5;

/// The tracks that seem to share one's vertex, each counted by how well it fits.
struct Vertex {
  FourVector p;
  double tracks = 0, flight = 0, charge = 0;

  void add(const FourVector& q, int its_charge, double weight) {
    p = p + FourVector{weight * q.px, weight * q.py, weight * q.pz, weight * q.e};
    charge += weight * its_charge;
  }
};

struct Track {
  const Constituent* stored;
  std::size_t leaf;
  double chi2;     ///< Of the hypothesis that it comes from the primary vertex.
  float interest;  ///< What the tracks are chosen by.
  FourVector p;
  Vertex vertex;

  Axis axis() const { return {stored->eta, stored->phi}; }
  /// From 0 for a prompt track to 1.
  double displacement() const { return chi2 * chi2 / (chi2 * chi2 + 60); }
};

std::vector<Track> chosen_tracks(std::span<const Particle> particles, const ClusterTree& tree,
                                 std::size_t most) {
  std::vector<Track> tracks;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const Constituent& c = particles[i].stored;
    if (!c.is_measured()) continue;
    const double across = double{c.d0} / c.d0_error, along = double{c.dz} / c.dz_error;
    const double chi2 = std::min(across * across + along * along, 1e12);
    const double reach = std::max(std::abs(c.d0), std::abs(c.dz) / 2) / heavy_flavour_reach;
    const double interest = (std::min(chi2, 30.0) + 0.5 + 5 * c.is_lepton()) * std::sqrt(c.pt) /
                            std::clamp(reach, 1.0, 6.0);
    FourVector p = particles[i].p;
    p.e = std::sqrt(p.e * p.e + pion_mass * pion_mass);
    tracks.push_back({&c, tree.leaf_of(i), chi2, static_cast<float>(interest), p});
  }
  std::ranges::stable_sort(tracks, std::greater{}, &Track::interest);
  if (tracks.size() > most) tracks.resize(most);
  return tracks;
}

/// Also gathers each track's vertex.
void describe_pairs(std::span<Track> tracks, std::span<const Trajectory> paths,
                    const TrackSlots& slots) {
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    Track& a = tracks[i];
    a.vertex.add(a.p, a.stored->charge, 1);
    slots.pairs[(i * slots.room + i) * track_pair_inputs] = -2;
    for (std::size_t j = i + 1; j < tracks.size(); ++j) {
      Track& b = tracks[j];
      const auto [flight, significance, chi2] = crossing_of(paths[i], paths[j]);
      const double mass = std::sqrt((a.p + b.p).mass2());
      const double fit = (flight > 0) * a.displacement() * b.displacement() /
                         ((1 + chi2 * chi2 / 50) * (1 + mass * mass * mass * mass / 1000));
      const int charges = a.stored->charge * b.stored->charge;
      float* const forward = slots.pairs + (i * slots.room + j) * track_pair_inputs;
      Inputs out(forward);
      out.add(1);
      out.add(3 * fit);
      out.add_log(chi2, 1, 5);
      out.add_signed(flight, 1);
      out.add_signed(significance, 2);
      out.add_log(distance(a.axis(), b.axis()), 0.003, 0.1);
      out.add_log(mass, 0, 1.5);
      out.add_peak(charges < 0 ? mass : 0, kaon_mass, 0.025);
      out.add(charges);
      out.add(a.leaf == b.leaf);
      std::copy_n(forward, track_pair_inputs,
                  slots.pairs + (j * slots.room + i) * track_pair_inputs);
      for (auto [own, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
        own->vertex.add(other->p, other->stored->charge, fit);
        own->vertex.tracks += fit;
        own->vertex.flight += fit * flight;
      }
    }
  }
}

void add_crossing(const Trajectory& track, const FourVector& direction, Inputs& out) {
  const auto [flight, significance, chi2] = crossing_of(track, Trajectory(direction));
  out.add_signed(flight, 1);
  out.add_signed(significance, 2);
  out.add_log(chi2, 1, 5);
}

void add_vertex(const Track& track, const Trajectory& path, const ClusterTree::Node& prong,
                Inputs& out) {
  const auto& [p, partners, weighted_flight, charge] = track.vertex;
  const double pt = p.pt(), flight = weighted_flight / (partners + 0.05);
  out.add(partners / 2);
  out.add_log(std::sqrt(p.mass2()), 0.3, 1);
  out.add_share(pt / prong.pt);
  out.add_signed(flight, 1);
  out.add_signed(flight / pt, 0.05);
  out.add(charge / 2);
  add_crossing(path, p, out);
}

}  // namespace

void describe_tracks(std::span<const Particle> particles, const ClusterTree& tree,
                     const TrackSlots& slots) {
  std::vector tracks = chosen_tracks(particles, tree, slots.room);
  std::vector<Trajectory> paths;
  for (const Track& track : tracks) paths.emplace_back(*track.stored);
  describe_pairs(tracks, paths, slots);
  const std::vector prongs = tree.prongs(3);
  for (std::size_t row = 0; row < tracks.size(); ++row) {
    const Track& track = tracks[row];
    const Constituent& c = *track.stored;
    const ClusterTree::Node& leaf = tree.leaves()[track.leaf];
    const ClusterTree::Node& prong = prong_holding(leaf, prongs);
    slots.places[track.leaf * slots.room + row] = 1;
    Inputs out(slots.tracks + row * track_inputs);
    out.add(1);
    out.add_log(c.pt, 0.2, 8);
    out.add_log(c.pt / prong.pt, 1e-3, 0.04);
    out.add(c.charge);
    out.add(3 * (c.kind == Constituent::electron));
    out.add(3 * (c.kind == Constituent::muon));
    out.add(2 * track.displacement() - 1);
    out.add_log(track.chi2, 1, 10);
    out.add_log(std::abs(c.d0) / c.d0_error, 1, 3);
    out.add_log(std::abs(c.d0), 0.02, 0.15);
    out.add_log(std::abs(c.dz), 0.04, 0.2);
    out.add_log(c.d0_error, 0.002, 0.025);
    out.add_log(c.dz_error, 0.002, 0.06);
    for (const ClusterTree::Node* around : {&leaf, &prong}) {
      const double apart = distance(track.axis(), around->axis);
      out.add_log(apart, 0.003, 0.04);
      out.add_log(c.pt * apart, 0.05, 0.5);
      add_crossing(paths[row], around->p, out);
    }
    add_vertex(track, paths[row], prong, out);
  }
}

}  // namespace toptag
